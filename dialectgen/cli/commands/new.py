"""`dialectgen new NAME`."""

import json
import keyword
import re
import sys
from contextlib import ExitStack
from importlib.metadata import distribution
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import click

from dialectgen.cli.output import real_path, replace_files
from dialectgen.diagnostics.messages import error
from dialectgen.emit.templating import Templates
from dialectgen.tablegen.files import SHIPPED_DEFS

# Each template in templates/project, and the file that it makes.
_FILES = {
    "pyproject.toml": "pyproject.toml",
    "README.md": "README.md",
    "gitignore": ".gitignore",
    "ci.yml": ".github/workflows/ci.yml",
    "dialect.td": "defs/{name}.td",
    "init.py": "{name}/__init__.py",
    "passes.py": "{name}/passes.py",
    "mean.ll": "tests/mean.ll",
}
# The project's own folders, and the packages that it runs with.
_TAKEN = """defs dist tests bitwuzla click dialectgen filecheck hatchling jinja2 lark llvmlite
    markupsafe numba numpy packaging pip pluggy py pytest"""


@click.command()
@click.argument("folder", metavar="NAME", type=click.Path(path_type=Path))
def command(folder: Path) -> None:
    """Make a package with a dialect, a pass, a test and CI settings.

    NAME is the new folder. Its last part names the package and the dialect.
    """
    project = real_path(folder).name.lower()
    name = project.replace("-", "_")
    _check_name(name)
    if folder.exists() and any(each.name != ".git" for each in folder.iterdir()):
        raise error(f"{folder} is not empty")
    origin = _origin()
    context = {
        "project": project,
        "package": name,
        "title": name.title().replace("_", ""),
        "requirement": f"dialectgen{origin}",
        "with_prover": f"dialectgen[prove]{origin}",
        "is_local": "file:" in origin,
    }
    templates = Templates({"quoted": json.dumps})
    files = {
        folder / path.format(name=name): templates.render(
            f"project/{each}.jinja", **context
        )
        for each, path in _FILES.items()
    }
    files[folder / name / "py.typed"] = ""
    _write({path: text.encode() for path, text in files.items()})
    click.echo(f"Made {folder}. In it, run: pip install -e '.[test]' && pytest")


def _write(files: dict[Path, bytes]) -> None:
    """A failure leaves no folder either, or the next try would find one that is not empty."""
    with ExitStack() as undo:
        for folder in (each for path in files for each in reversed(path.parents)):
            if not folder.is_dir():
                folder.mkdir()
                undo.callback(folder.rmdir)
        replace_files(files)
        undo.pop_all()


def _check_name(name: str) -> None:
    if not re.fullmatch(r"[a-z][a-z0-9]*(_[a-z0-9]+)*", name):
        hint = "use letters, digits and single hyphens, starting with a letter"
        raise error(f"'{name}' cannot name a package", hint=hint)
    shipped = (each.stem for each in SHIPPED_DEFS.glob("*.td"))
    if keyword.iskeyword(name) or name in {
        *sys.stdlib_module_names,
        *_TAKEN.split(),
        *shipped,
    }:
        raise error(f"the name '{name}' is taken by Python or by dialectgen")


def _origin() -> str:
    """Where pip got dialectgen, as the end of a requirement, so that it can again."""
    installed = distribution("dialectgen")
    record = json.loads(installed.read_text("direct_url.json") or "{}")
    url = urlsplit(record.get("url", ""))
    is_gone = url.scheme == "file" and not Path(url2pathname(url.path)).exists()
    if is_gone or not url.scheme:
        return f">={installed.version}"
    inside = (
        f"#subdirectory={record['subdirectory']}" if "subdirectory" in record else ""
    )
    if vcs := record.get("vcs_info"):
        return f" @ {vcs['vcs']}+{record['url']}@{vcs['commit_id']}{inside}"
    return f" @ {record['url']}{inside}"
