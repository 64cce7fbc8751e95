"""Rewrites generated/_llvm_generic.py from the records of the installed LLVM 22.

It holds the target-independent intrinsics that defs/llvm.td does not declare. This is no
part of `make generate`, which needs no LLVM.
"""

import re
import subprocess
from dataclasses import replace
from pathlib import Path

from dialectgen import tablegen
from dialectgen.emit.python.modules import emit_python
from dialectgen.model.dialect import Model, Op
from dialectgen.model.intrinsics.importer import import_intrinsics
from dialectgen.model.load import load_model

ROOT = Path(__file__).parents[1]
_TARGETS = re.compile(r'^include "llvm/IR/Intrinsics\w+\.td"$', re.MULTILINE)


def declared_ops() -> tuple[Op, ...]:
    return load_model([ROOT / "defs/llvm.td"]).dialects[0].ops


def generic_intrinsics(include_dir: Path) -> Model:
    path = include_dir / "llvm/IR/Intrinsics.td"
    text = _TARGETS.sub("", path.read_text("utf-8"))
    records = tablegen.load(path, text=text, include_dirs=[include_dir])
    model = import_intrinsics(records, "llvm")
    names = {op.name for op in declared_ops()}
    (dialect,) = model.dialects
    rest = tuple(op for op in dialect.ops if op.name not in names)
    return model._replace(dialects=(replace(dialect, ops=rest),))


def on_top_of_declared(source: str) -> str:
    """Makes the module a second part of `llvm_intrinsics`, with that one's ops as well."""
    classes = sorted(op.definition.python_name for op in declared_ops())
    changes = {
        'DIALECT = rt.Dialect("llvm")\n': 'DIALECT = rt.Dialect("llvm", part="generic")\n\n'
        + "".join(f"{each} = llvm_intrinsics.{each}\n" for each in classes),
        "\nrt.require_abi(": "\nfrom . import llvm_intrinsics\n\nrt.require_abi(",
        "class Builder(rt.Builder)": "class Builder(llvm_intrinsics.Builder)",
        "class Visitor(rt.Visitor)": "class Visitor(llvm_intrinsics.Visitor)",
    }
    for old, new in changes.items():
        before, after = source.split(old)
        source = before + new + after
    return source


if __name__ == "__main__":
    folder = subprocess.check_output(["llvm-config-22", "--includedir"], text=True)
    model = generic_intrinsics(Path(folder.strip()))
    for warning in model.warnings:
        print(warning.message)
    (source,) = emit_python(model).values()
    (ROOT / "generated/_llvm_generic.py").write_text(
        on_top_of_declared(source), "utf-8"
    )
