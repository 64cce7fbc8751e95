"""A model as Markdown references."""

import os
from collections.abc import Callable
from pathlib import Path
from urllib.parse import quote

from dialectgen.diagnostics import Span
from dialectgen.emit.markdown.escaping import cell, code
from dialectgen.emit.markdown.reference import ReferenceView
from dialectgen.emit.python.modules import provenance
from dialectgen.emit.templating import Templates
from dialectgen.model.constraints.examples import Verifier
from dialectgen.model.dialect import Model
from dialectgen.model.ownership import Places


def emit_markdown(model: Model, folder: Path, verify: Verifier) -> dict[str, str]:
    """Each dialect's page by file name. Links to sources lead there from `folder`."""
    renderer, link = Templates({"cell": cell}), _linker(model, folder)
    pages = {}
    for dialect in model.dialects:
        view = ReferenceView(dialect, link, verify)
        text = renderer.render("markdown/dialect.md.jinja", page=view)
        origin = provenance(dialect).replace("--", "-")
        pages[f"{dialect.definition.python_name}.md"] = f"<!-- {origin} -->\n\n{text}"
    return pages


def _linker(model: Model, folder: Path) -> Callable[[Span], str]:
    places, folder = Places(model), folder.resolve()

    def link(span: Span) -> str:
        file = places.file(span)
        label = code(f"{file.name}:{span.line}")
        # Where dialectgen is installed differs from one machine to the next.
        if places.is_shipped(span) or not file.is_file():
            return label
        path = Path(os.path.relpath(file, folder)).as_posix()
        return f"[{label}]({quote(os.fsencode(path))}#L{span.line})"

    return link
