"""Times importing the module for all SVE intrinsics, beside importing llvmlite.

Needs llvm-22 and llvm-22-dev. Times are CPU seconds, with bytecode cached.
"""

import subprocess
import sys
import tempfile

from processes import compare


def main() -> None:
    include = subprocess.check_output(["llvm-config-22", "--includedir"], text=True)
    include = include.strip()
    with tempfile.TemporaryDirectory() as cache, tempfile.TemporaryDirectory() as out:
        generate = [sys.executable, "-m", "dialectgen", "intrinsics", "-I", include]
        source, prefix = f"{include}/llvm/IR/Intrinsics.td", "llvm.aarch64.sve"
        subprocess.run([*generate, source, "--prefix", prefix, "-o", out], check=True)
        programs = {
            "import llvmlite.ir, .binding": "import llvmlite.ir, llvmlite.binding",
            "import llvm_aarch64_sve": (
                f"import sys; sys.path.insert(0, {out!r}); import llvm_aarch64_sve"
            ),
        }
        compare({k: [sys.executable, "-c", v] for k, v in programs.items()}, 30, cache)


if __name__ == "__main__":
    main()
