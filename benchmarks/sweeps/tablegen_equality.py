"""Compares our records with llvm-tblgen's on every installed LLVM and MLIR .td file.

Needs llvm-22, llvm-22-dev and libmlir-22-dev. Exits with 1 if any file differs.
With --own-folder, llvm-tblgen also gets each file's folder on -I, so it accepts more.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2]))

from dialectgen.diagnostics import DiagnosticError
from dialectgen.tablegen import load
from dialectgen.tablegen.json_dump import dump_records
from oracles.llvm_tblgen import differences, installed_files, run_reference


def compare(path: Path, include_dirs: list[Path], expected: bytes) -> list[str]:
    try:
        records = load(path, include_dirs=include_dirs)
    except DiagnosticError as failure:
        return [str(found) for found in failure.diagnostics]
    return differences(expected, dump_records(records))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--own-folder", action="store_true")
    options = parser.parse_args()
    command = ["llvm-config-22", "--includedir"]
    root = Path(subprocess.check_output(command, text=True).strip())
    paths = installed_files(root)
    accepted = equal = records = 0
    for path in paths:
        folders = [root, path.parent] if options.own_folder else [root]
        reference = run_reference("llvm-tblgen-22", path, *folders)
        if reference.returncode:
            continue
        found = compare(path, folders, reference.stdout)
        accepted += 1
        equal += not found
        records += len(json.loads(reference.stdout)) - 2
        if found:
            print(f"{path.relative_to(root)}: {len(found)} differences", flush=True)
            print(*(f"  {line[:300]}" for line in found[:3]), sep="\n")
    print(f"llvm-tblgen accepts {accepted} of {len(paths)} files ({records:,} records)")
    print(f"equal records: {equal} of {accepted}")
    return equal < accepted


if __name__ == "__main__":
    sys.exit(main())
