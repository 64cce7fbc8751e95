"""Compiles the matmuls in mlir/ with MLIR 22's ArmSME pipeline, for comparison."""

import shutil
import subprocess
from pathlib import Path

SCHEDULES = ("plain", "tuned")
DECLARATION = "declare void @matmul(i64, i64, i64, ptr, ptr, ptr, ptr)"

_PASSES = (
    "-transform-interpreter",
    "-test-transform-dialect-erase-schedule",
    "-test-lower-to-arm-sme",
    "-convert-vector-to-llvm=enable-arm-sve",
    "-expand-strided-metadata",
    "-lower-affine",
    "-convert-func-to-llvm=use-bare-ptr-memref-call-conv",
    "-test-lower-to-llvm",
)


def is_installed() -> bool:
    return all(shutil.which(f"{t}-22") for t in ("mlir-opt", "mlir-translate", "llc"))


def compile_schedule(schedule: str) -> bytes:
    """An ELF object that defines `matmul`."""
    commands = (
        ["mlir-opt-22", *_PASSES],
        ["mlir-translate-22", "-mlir-to-llvmir"],
        [
            "llc-22",
            "-O3",
            "-mtriple=aarch64-linux-gnu",
            "-mattr=+sve,+sme",
            "-frame-pointer=all",
            "-filetype=obj",
        ],
    )
    data = (Path(__file__).parent / "mlir" / f"{schedule}.mlir").read_bytes()
    for command in commands:
        data = subprocess.run(
            command, input=data, stdout=subprocess.PIPE, check=True
        ).stdout
    return data
