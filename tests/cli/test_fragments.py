"""`dialectgen check fragment.td`."""

import pytest

from tests.support.commands import dialectgen

ROOT = """\
include "dialectgen/Dialect.td"
def Toy : Dialect { let name = "toy"; }
// include "orphan.td"
include "parts/all.td"
"""
TYPE = (
    'def T : DialectType<Toy, "t"> { let typeArguments = (args); let summary = "s"; }'
)


@pytest.fixture
def project(tmp_path, monkeypatch):
    (tmp_path / "parts").mkdir()
    (tmp_path / "main.td").write_text(ROOT)
    (tmp_path / "parts/all.td").write_text('include "types.td"')
    (tmp_path / "parts/types.td").write_text(TYPE)
    (tmp_path / "orphan.td").write_text(TYPE)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_a_fragment_is_checked_within_the_file_that_includes_it(project):
    result = dialectgen("check", "parts/types.td", "parts/all.td")
    assert result.exit_code == 0
    assert "parts/types.td:1:5: warning: 'T' has no description" in result.stderr
    assert result.stderr.endswith("1 warning\n")


def test_a_configured_root_comes_before_a_nearer_one(project):
    (project / "near.td").write_text('include "parts/types.td"')
    assert dialectgen("check", "parts/types.td").exit_code == 1
    (project / "pyproject.toml").write_text('[tool.dialectgen]\nfiles = ["main.td"]')
    assert dialectgen("check", "parts/types.td").exit_code == 0


def test_a_file_that_nothing_includes_keeps_its_errors(project):
    result = dialectgen("check", "orphan.td")
    assert result.exit_code == 1
    assert "unknown class 'DialectType'" in result.stderr
