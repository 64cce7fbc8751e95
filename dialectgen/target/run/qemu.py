"""Finding QEMU, and knowing what it gets wrong."""

import os
import re
import shutil
import subprocess
from functools import cache
from typing import NamedTuple

from dialectgen.diagnostics.messages import error
from dialectgen.target.link.linker import Executable
from dialectgen.target.machines.targets import Target

_INSTALL = (
    "install QEMU 10.2, for example conda-forge's qemu-execve-aarch64, "
    "and name its program in DIALECTGEN_QEMU"
)
_FIRST_WITH_SME = (7, 1)
# The first with SME2, and with today's code for outer products.
_FIRST_TRUSTED = (10, 1)
# SMOPA, UMOPA, SUMOPA, USMOPA and their subtracting forms, from bytes into 32-bit tiles.
_BYTE_PRODUCT_MASK, _BYTE_PRODUCT = 0xFEC0000C, 0xA0800000
_VERSION_SECONDS = 30


class Qemu(NamedTuple):
    path: str
    version: tuple[int, int]

    @property
    def has_sme2(self) -> bool:
        return self.version >= _FIRST_TRUSTED

    def command(self, target: Target) -> list[str]:
        return [self.path, "-cpu", target.qemu_cpu()]

    def check(self, target: Target, executable: Executable) -> None:
        """Refuses a program that this version would not run correctly."""
        name = "QEMU {}.{}".format(*self.version)
        if target.has("sme") and self.version < _FIRST_WITH_SME:
            raise error(f"{name} has no SME", hint=_INSTALL)
        if target.has("sme2") and not self.has_sme2:
            raise error(f"{name} has no SME2", hint=_INSTALL)
        if self.version < _FIRST_TRUSTED:
            for function, extent in executable.functions.items():
                words = map(executable.word_at, extent[::4])
                if any(word & _BYTE_PRODUCT_MASK == _BYTE_PRODUCT for word in words):
                    raise error(
                        f"{name} cannot be trusted with the outer products of i8 into "
                        f"i32 in @{function}: QEMU 7.2 gets them wrong without a word",
                        hint=f"use the host engine, or {_INSTALL}",
                    )


def find_qemu() -> Qemu:
    named = os.environ.get("DIALECTGEN_QEMU")
    path = shutil.which(named or "qemu-aarch64")
    if path is None and named:
        raise error(f"DIALECTGEN_QEMU is '{named}', which is not a program")
    if path is None:
        raise error("cannot find qemu-aarch64", hint=_INSTALL)
    return Qemu(path, _version(path))


@cache
def _version(path: str) -> tuple[int, int]:
    try:
        said = subprocess.run(
            [path, "--version"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_VERSION_SECONDS,
            check=False,
        ).stdout
    except (OSError, subprocess.TimeoutExpired):
        said = b""
    found = re.match(rb"qemu-(?!system)\S*aarch64\S* version (\d+)\.(\d+)", said)
    if found is None:
        raise error(f"{path} is not QEMU's user-mode AArch64 emulator", hint=_INSTALL)
    return int(found[1]), int(found[2])
