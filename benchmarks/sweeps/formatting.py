"""Formats every installed LLVM and MLIR .td file, and asks llvm-tblgen whether it changed.

Needs llvm-22, llvm-22-dev and libmlir-22-dev. Exits with 1 if a file is refused, if
formatting it again changes it, or if llvm-tblgen prints other records for the copy.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2]))

from dialectgen.diagnostics import DiagnosticError
from dialectgen.tablegen.syntax.formatter.checked import format_bytes
from oracles.llvm_tblgen import installed_files


def copy_formatted(root: Path, copy: Path, paths: list[Path]) -> int:
    """Gives the number of files that failed."""
    failures = lines = 0
    seconds = 0.0
    for path in paths:
        old = new = (root / path).read_bytes()
        try:
            start = time.process_time()
            new = format_bytes(str(path), old)
            seconds += time.process_time() - start
            is_safe = b"".join(new.split()) == b"".join(old.split())
            if not is_safe or format_bytes(str(path), new) != new:
                print(f"{path}: {'not stable' if is_safe else 'more than white space'}")
                failures += 1
        except DiagnosticError as failure:
            print(failure)
            failures += 1
        lines += old.count(b"\n")
        (copy / path).parent.mkdir(parents=True, exist_ok=True)
        (copy / path).write_bytes(new)
    print(f"formatted and stable: {len(paths) - failures} of {len(paths)} files")
    print(f"{lines:,} lines in {seconds:.1f} s of CPU")
    return failures


def printed_records(folder: Path, path: Path) -> bytes | None:
    command = ["llvm-tblgen-22", f"-I{folder}", f"-I{(folder / path).parent}"]
    done = subprocess.run([*command, folder / path], capture_output=True, check=False)
    return None if done.returncode else done.stdout


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--no-tblgen", action="store_true", help="only format")
    options = parser.parse_args()
    command = ["llvm-config-22", "--includedir"]
    root = Path(subprocess.check_output(command, text=True).strip())
    paths = [path.relative_to(root) for path in installed_files(root)]
    with tempfile.TemporaryDirectory() as folder:
        failures = copy_formatted(root, Path(folder), paths)
        accepted = equal = 0
        for path in [] if options.no_tblgen else paths:
            if (expected := printed_records(root, path)) is not None:
                accepted += 1
                if printed_records(Path(folder), path) == expected:
                    equal += 1
                else:
                    print(f"{path}: other records")
    print(f"same records: {equal} of the {accepted} files that llvm-tblgen accepts")
    return bool(failures) or equal < accepted


if __name__ == "__main__":
    sys.exit(main())
