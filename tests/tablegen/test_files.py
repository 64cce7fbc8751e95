"""Includes, encodings, and other ways to supply a file."""

import codecs
import os
import subprocess
import sys

import pytest

from dialectgen.diagnostics import DiagnosticError
from dialectgen.tablegen import load
from dialectgen.tablegen.json_dump import dump_records

TEXT = '// caf\u00e9\n#ifndef A\ndef X {\n code c = [{a\nb}];\n string s = "\u00e9";\n}\n#endif\n'
ENCODINGS = {
    "byte-order mark": codecs.BOM_UTF8 + TEXT.encode(),
    "UTF-16": TEXT.encode("utf-16"),
    "UTF-16, big-endian": codecs.BOM_UTF16_BE + TEXT.encode("utf-16-be"),
    "UTF-16 without a mark": TEXT.encode("utf-16-le"),
    "UTF-32": TEXT.encode("utf-32"),
    "CRLF": TEXT.replace("\n", "\r\n").encode(),
    "CR": TEXT.replace("\n", "\r").encode(),
    "no last newline": TEXT.rstrip().encode(),
    "Latin-1": TEXT.encode("latin-1"),
    "Latin-1 comment in UTF-8": TEXT.encode().replace(b"caf\xc3\xa9", b"caf\xe9"),
}


@pytest.mark.parametrize("data", ENCODINGS.values(), ids=ENCODINGS)
def test_encodings_give_the_same_records(data, tmp_path):
    folder = tmp_path / "my \u65b9\u8a00 defs"
    folder.mkdir()
    (folder / "a b.td").write_bytes(data)
    (folder / "root.td").write_text('include "a b.td"')
    clean = dump_records(load("a b.td", text=TEXT))
    assert dump_records(load(folder / "a b.td")) == clean
    assert dump_records(load(folder / "root.td")) == clean


def test_include_order(tmp_path, monkeypatch):
    folders = [tmp_path / name for name in ("first", "second", "beside", "current")]
    for folder in folders:
        folder.mkdir()
        (folder / "a.td").write_text(f"def {folder.name};")
    root = tmp_path / "beside" / "root.td"
    root.write_text('include "a.td"')
    monkeypatch.chdir(folders[-1])
    for folder in folders:
        assert list(load(root, include_dirs=folders[:2]).defs) == [folder.name]
        (folder / "a.td").unlink()


def test_the_shipped_prelude_is_found():
    records = load("<stdin>", text='include "llvm-dialects/Dialect/Dialect.td"')
    assert "Dialect" in records.classes


def test_read_replaces_the_file_system():
    stored = {"defs/a.td": b'def A;\ninclude "b.td"', "defs/b.td": b"def B;"}

    def read(path):
        if path not in stored:
            raise OSError(f"no {path} in this revision")
        return stored[path]

    records = load("defs/a.td", include_dirs=["elsewhere"], read=read)
    assert records.files == ("defs/a.td", "defs/b.td")
    assert str(records.defs["B"].span.source.included_at) == "defs/a.td:2:9"
    with pytest.raises(DiagnosticError, match=r"cannot find the include file 'c\.td'"):
        load("defs/a.td", text='include "c.td"', read=read)


def test_an_include_can_stand_in_the_middle_of_a_statement():
    text = 'def X { list<int> l = [1,\ninclude "rest.td"\n]; }'
    records = load("a.td", text=text, read=lambda path: b"2, 3")
    assert records.defs["X"].values("l") == (1, 2, 3)


def test_defines():
    text = "#ifdef WIDE\ndef Wide;\n#else\ndef Narrow;\n#endif"
    assert list(load("a.td", text=text, defines=["WIDE"]).defs) == ["Wide"]
    assert list(load("a.td", text=text).defs) == ["Narrow"]
    with pytest.raises(DiagnosticError, match="'WIDE=1' is not a valid macro name"):
        load("a.td", text=text, defines=["WIDE=1"])
    with pytest.raises(TypeError, match="take a list"):
        load("a.td", text=text, defines="WIDE")


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("folder.td", "it is a directory"),
        ("pipe.td", "not a regular file"),
        (os.devnull, "not a regular file"),
        ("loop.td", "symbolic links"),
        ("nul\0.td", "embedded null"),
        ("shape.td", "did you mean 'shapes.td'?"),
        ("x" * 5000, "too long"),
    ],
    ids=lambda text: text[:20].replace("\0", ""),
)
def test_a_bad_include_is_the_only_error(name, words, tmp_path):
    (tmp_path / "folder.td").mkdir()
    os.mkfifo(tmp_path / "pipe.td")
    (tmp_path / "loop.td").symlink_to("loop.td")
    (tmp_path / "shapes.td").touch()
    with pytest.raises(DiagnosticError) as caught:
        load(tmp_path / "a.td", text=f'def A;\ninclude "{name}"\ndef B : FromThere;')
    (found,) = caught.value.diagnostics
    assert found.span.line == 2
    assert words in str(found)


def test_a_root_that_cannot_be_read(tmp_path):
    with pytest.raises(DiagnosticError, match="No such file"):
        load(tmp_path / "missing.td")
    with pytest.raises(DiagnosticError, match="directory"):
        load(tmp_path)


def _dump_with_cache_in(folder):
    command = [sys.executable, "-m", "dialectgen", "dump", "--records", "a.td"]
    (folder.parent / "a.td").write_text("def X { int a = 1; }")
    environment = {**os.environ, "XDG_CACHE_HOME": str(folder)}
    done = subprocess.run(
        command,
        cwd=folder.parent,
        env=environment,
        capture_output=True,
        text=True,
        check=False,
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_the_grammar_is_cached_and_a_damaged_cache_is_replaced(tmp_path):
    first = _dump_with_cache_in(tmp_path / "cache")
    (stored,) = (tmp_path / "cache/dialectgen").iterdir()
    size = stored.stat().st_size
    os.truncate(stored, size // 2)
    assert _dump_with_cache_in(tmp_path / "cache") == first
    assert stored.stat().st_size > size * 0.9


def test_no_cache_is_needed(tmp_path):
    (tmp_path / "not a folder").touch()
    assert '"X"' in _dump_with_cache_in(tmp_path / "not a folder")
