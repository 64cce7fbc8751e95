"""Runs llvm-tblgen, and compares two dumps in its JSON format."""

import json
import re
import subprocess
from pathlib import Path

_ANONYMOUS = re.compile(r"anonymous_\d+")
_UNCOMPARED = ("printable", "!locs")


def run_reference(program, path, *include_dirs, text=None, defines=(), timeout=300):
    """The finished `llvm-tblgen --dump-json` process. `text` replaces the file."""
    command = [
        program,
        "--dump-json",
        "--no-warn-on-unused-template-args",
        *(f"-I{folder}" for folder in include_dirs),
    ]
    return subprocess.run(
        [
            *command,
            *(f"-D{name}" for name in defines),
            "-" if text is not None else str(path),
        ],
        input=None if text is None else text.encode(),
        capture_output=True,
        check=False,
        timeout=timeout,
        env={"LLVM_DISABLE_SYMBOLIZATION": "1"},
    )


def installed_files(include_dir):
    """LLVM's and MLIR's .td files. `llvm` is a link, which a plain glob would skip."""
    folders = sorted(path for path in Path(include_dir).iterdir() if path.is_dir())
    return [path for folder in folders for path in sorted(folder.rglob("*.td"))]


class _Contents:
    """Numbers the anonymous records of both dumps by what they hold."""

    def __init__(self, dump, numbers):
        self._dump = dump
        self._numbers = numbers
        self._known = {}

    def of_record(self, name):
        record = self._dump[name]
        return {k: self._of(v) for k, v in record.items() if k not in _UNCOMPARED}

    def _of(self, value):
        if isinstance(value, str):
            return (
                _ANONYMOUS.sub("anonymous", value) if "anonymous_" in value else value
            )
        if isinstance(value, list):
            return [self._of(item) for item in value]
        if not isinstance(value, dict):
            return value
        if value["kind"] == "def" and self._dump[value["def"]]["!anonymous"]:
            return {"anonymous": self.number(value["def"])}
        return {k: self._of(v) for k, v in value.items() if k not in _UNCOMPARED}

    def number(self, name):
        if name not in self._known:
            self._known[name] = None  # A record may refer to itself.
            text = json.dumps(self.of_record(name), sort_keys=True)
            self._known[name] = self._numbers.setdefault(text, len(self._numbers))
        return self._known[name]

    def summary(self):
        """The named records by name, and the contents of the anonymous ones."""
        named, anonymous = {}, set()
        for name, record in self._dump.items():
            if record["!anonymous"] or _ANONYMOUS.search(name):
                anonymous.add(self.number(name))
            else:
                named[name] = self.of_record(name)
        return named, anonymous


def differences(expected_json, actual_json):
    """Each way in which two dumps differ.

    The numbers in `anonymous_N` follow the order of evaluation, so anonymous records are
    compared by content. `printable` and `!locs` are not compared.
    """
    expected, actual, numbers = json.loads(expected_json), json.loads(actual_json), {}
    found = []
    if expected.pop("!instanceof").keys() != actual.pop("!instanceof").keys():
        found.append("the classes differ")
    if expected.pop("!tablegen_json_version") != actual.pop("!tablegen_json_version"):
        found.append("the format versions differ")
    theirs, their_anonymous = _Contents(expected, numbers).summary()
    ours, our_anonymous = _Contents(actual, numbers).summary()
    found += [f"{name} is on one side only" for name in theirs.keys() ^ ours.keys()]
    for name in theirs.keys() & ours.keys():
        for field in theirs[name].keys() | ours[name].keys():
            wanted, got = (
                theirs[name].get(field, "absent"),
                ours[name].get(field, "absent"),
            )
            if wanted != got:
                found.append(f"{name}.{field}: expected {wanted}, got {got}")
    texts = list(numbers)
    found += [f"missing: {texts[n]}" for n in their_anonymous - our_anonymous]
    found += [f"extra: {texts[n]}" for n in our_anonymous - their_anonymous]
    return sorted(found)
