# The first two read `files`, `output` and the rest from [tool.dialectgen], or from `args`.
# They are given no file names, since an included file is no root.
- id: dialectgen-check
  name: dialectgen check
  description: Report errors and lints in dialect definitions.
  entry: dialectgen check
  language: python
  files: (\.td|pyproject\.toml)$
  pass_filenames: false
- id: dialectgen-stale
  name: dialectgen generated modules are current
  description: Fail if a generated module differs from what its definitions give.
  entry: dialectgen generate --check
  language: python
  files: \.(td|py|jinja|toml)$
  pass_filenames: false
- id: dialectgen-fmt
  name: dialectgen fmt
  description: Format TableGen files.
  entry: dialectgen fmt
  language: python
  files: \.td$
