"""Runs one page's code blocks in the current folder."""

import importlib
import re
import subprocess
import sys
from pathlib import Path

FENCE = re.compile(
    r'^(```+)(\w*)(?: title="(.*?)")?\n(.*?)^\1$', re.DOTALL | re.MULTILINE
)
FAILURE = re.compile(r"\b[Ee]rror: |^Breaks |\brefuted\b")


def run_console(block):
    for session in re.split(r"^\$ ", block.replace("\\\n", " "), flags=re.MULTILINE)[
        1:
    ]:
        command, *expected = session.splitlines()
        run = subprocess.run(
            ["bash", "-o", "pipefail", "-c", command.removesuffix(" || true")],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )
        rest = run.stdout
        for piece in (p.strip() for line in expected for p in line.split("...")):
            assert piece in rest, f"$ {command}\n{run.stdout}\nlacks {piece!r}"
            rest = rest[rest.index(piece) + len(piece) :]
        shows_failure = any(map(FAILURE.search, expected))
        status = f"$ {command}\n{run.stdout}\nexited with {run.returncode}"
        assert bool(run.returncode) == shows_failure, status


def run_page(page):
    text, namespace = page.read_text("utf-8"), {"__name__": "__main__"}
    sys.path[0] = str(Path.cwd())
    for block in FENCE.finditer(text):
        _, language, title, body = block.groups()
        if title:
            Path(title).parent.mkdir(parents=True, exist_ok=True)
            Path(title).write_text(body, "utf-8")
        elif language == "console":
            run_console(body)
        elif language == "python":
            importlib.invalidate_caches()
            padding = "\n" * text.count("\n", 0, block.start(4))
            exec(compile(padding + body, page, "exec"), namespace)  # noqa: S102


if __name__ == "__main__":
    run_page(Path(sys.argv[1]))
