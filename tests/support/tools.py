"""Outside programs that tests compare against, and our own command."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
_PACKAGES = {"clang": "clang-22", "clang++": "clang-22", "ld.lld": "lld-22"}


def llvm_tool(name):
    """The path of an LLVM 22 program, such as `llvm-tblgen`; skips the test without it."""
    path = shutil.which(f"{name}-22")
    if path is None:
        package = _PACKAGES.get(name, "llvm-22")
        pytest.skip(f"needs {name}-22: apt-get install {package}")
    return path


def llvm_include_dir():
    """Where LLVM's and MLIR's .td files are installed; skips the test without them."""
    command = [llvm_tool("llvm-config"), "--includedir"]
    folder = Path(subprocess.check_output(command, text=True).strip())
    if not all((folder / name).is_dir() for name in ("llvm/IR", "mlir/IR")):
        pytest.skip(
            "needs LLVM's .td files: apt-get install llvm-22-dev libmlir-22-dev"
        )
    return folder


def qemu():
    """The path of the AArch64 emulator; skips the test without it."""
    path = shutil.which(os.environ.get("DIALECTGEN_QEMU", "qemu-aarch64"))
    if path is None:
        pytest.skip(
            "needs QEMU 10.2: micromamba create -p DIR -c conda-forge "
            "qemu-execve-aarch64=10.2, then set DIALECTGEN_QEMU to "
            "DIR/bin/qemu-execve-aarch64"
        )
    return path


def run_dialectgen(*args, **options):
    """Runs the command in a new process, capturing its text."""
    command = [sys.executable, "-m", "dialectgen", *map(str, args)]
    return subprocess.run(
        command, capture_output=True, text=True, check=False, **options
    )
