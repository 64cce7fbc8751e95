"""Compiles mlir/matmul.mlir with the installed MLIR 22, for comparison."""

import shlex
import shutil
import subprocess
from pathlib import Path

DECLARATION = "declare void @matmul(i64, i64, i64, ptr, ptr, ptr, ptr)"

_STAGES = (
    (
        "mlir-opt-22",
        str(Path(__file__).parent / "mlir/matmul.mlir"),
        "-transform-interpreter",
        "-test-transform-dialect-erase-schedule",
        "-test-lower-to-arm-sme",
        "-convert-vector-to-llvm=enable-arm-sve",
        "-expand-strided-metadata",
        "-lower-affine",
        "-convert-func-to-llvm=use-bare-ptr-memref-call-conv",
        "-test-lower-to-llvm",
    ),
    ("mlir-translate-22", "-mlir-to-llvmir"),
    (
        "llc-22",
        "-O3",
        "-mtriple=aarch64-linux-gnu",
        "-mattr=+sve,+sme",
        "-frame-pointer=all",
        "-filetype=obj",
    ),
)

# Writes an ELF object that defines `matmul` to standard output.
COMMAND = ["bash", "-o", "pipefail", "-c", " | ".join(map(shlex.join, _STAGES))]


def is_installed() -> bool:
    return all(shutil.which(stage[0]) for stage in _STAGES)


def compile_matmul() -> bytes:
    return subprocess.check_output(COMMAND)
