"""`dialectgen doc`, read back with a CommonMark parser."""

import re
from pathlib import Path
from urllib.parse import unquote

import pytest
from cmarkgfm import github_flavored_markdown_to_html
from markdown_it import MarkdownIt

from dialectgen.review.snippets import completed
from tests.support.commands import dialectgen
from tests.support.dialects import PRELUDE
from tests.support.tools import ROOT

BASE = Path(__file__).with_name("base.td").read_text()
PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def page(text, source="d.td"):
    Path(source).parent.mkdir(exist_ok=True)
    Path(source).write_text(text)
    run = dialectgen("doc", source, "-o", "out")
    assert (run.exit_code, run.output) == (0, "")
    return Path("out/d.md").read_text()


def fences(markdown, language):
    return [t.content for t in PARSER.parse(markdown) if t.info == language]


def test_our_reference_is_current(monkeypatch):
    monkeypatch.chdir(ROOT)
    sources = sorted(Path("defs").glob("*.td"))
    run = dialectgen("doc", *sources, "-o", "docs/reference", "--check")
    assert run.exit_code == 0, "run `make generate`"
    pages = sorted(Path("docs/reference").iterdir())
    assert [p.stem for p in pages] == sorted(
        p.stem for p in Path("generated").glob("[!_]*.py")
    )
    assert not any("No example" in each.read_text("utf-8") for each in pages)


def test_every_op_has_an_example_that_verifies():
    plain = BASE.replace("AttrI32 Even", "AttrI32 any")
    calls = fences(page(plain), "llvm")
    assert len(calls) == 6
    for call in calls:
        run = dialectgen("opt", "-", "--defs", "d.td", stdin=completed(call).text)
        assert (run.exit_code, run.stderr) == (0, "")


def test_what_a_page_holds():
    text = page(BASE)
    for expected in (
        "| `x` | value | an integer of at most 64 bits |",
        "| `mode` | attribute | [`Mode`](#Mode) |",
        "- **Traits:** `memory(none)`, `willreturn`",
        "- **Requires:** n is at most step",
        "- **Not checked in the example:** `Even`",
        'd.Builder.neg(x: ir.Value, *, name: str = "") -> NegOp',
        "d.Box(content: ir.Type, size: int)",
        "| `Exact` | 1 |",
        "match   (NegOp (NegOp $x))",
        "| `rounds` | int | `3` | how often |",
        "`!d.plan`",
    ):
        assert expected in text
    (diagram,) = fences(text, "mermaid")
    assert 'c0 --> c0ops["NegOp<br>AbsOp<br>CountOp"]' in diagram


def test_links_lead_to_anchors_and_source_lines():
    html = PARSER.render(page(BASE, "my (defs)/d.td"))
    anchors = set(re.findall(r'<a id="(\w+)"', html))
    anchors |= {h.lower().replace(" ", "-") for h in re.findall("<h2>(.*?)<", html)}
    links = re.findall(r'href="([^#"]*)#([^"]*)"', html)
    assert len(links) > 30
    for file, anchor in links:
        if file:
            lines = Path("out", unquote(file)).read_text().split("\n")
            assert lines[int(anchor[1:]) - 1].startswith("def ")
        else:
            assert anchor in anchors


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script> <!-- &amp;",
        "![a](b) [c](d) <http://e> [f]\n\n[f]: g",
        "# one\n\ntwo\n===\n\n---\n\n> three",
        "a | b `c | d` *e* _f_ ~~g~~ \\",
        "` <b> `` <i> ``` <u>\n\n`<a\n\n<s>`",
        "open\n```mermaid\n<b>",
        "- item\n\n    ```\n    <b>\n\n1. ~~~\n<i>",
        "https://a.example/b_c, (www.a.example) `x`me@a.example`y` FTP://a.example",
        "{{ 7 * 7 }} \\`<b>` ``",
    ],
)
def test_a_definitions_text_stays_text(text):
    markdown = page(
        f"""{PRELUDE} defvar text = [{{{text}}}];
        def D : Dialect {{ let name = "d"; let description = text; }}
        def E : Enum<[EnumCase<"C", 0, text>]>;
        def Odd : TgConstant<(IntegerType 3)>, Described<text>;
        def A : Op<D, "a", []> {{
          let summary = text; let description = text;
          let arguments = (ins E:$e, Odd:$x); let results = (outs);
        }}"""
    )
    html = PARSER.render(markdown.partition("\n")[2])
    html = re.sub(
        r'<a (id="\w+"|href="(\.\./d\.td)?#[\w-]+")>|<strong>[\w ]+:', "", html
    )
    tags = re.findall(r"<([\w!]+)", html)
    plain = {"h1", "h2", "h3", "p", "pre", "code", "ul", "ol", "li"}
    assert set(tags) <= plain | {"table", "thead", "tbody", "tr", "th", "td"}
    assert [tags.count(each) for each in ("h1", "h2", "h3", "td")] == [1, 2, 2, 9]
    assert not fences(markdown, "mermaid")
    on_github = github_flavored_markdown_to_html(markdown)
    assert not re.search(r'href="\w+:', on_github)


def test_it_overwrites_only_its_own_pages():
    page(BASE)
    Path("d.td").write_text(BASE.replace("negate", "flip"))
    stale = dialectgen("doc", "d.td", "-o", "out", "--check")
    assert (stale.exit_code, "+Flip." in stale.stdout) == (1, True)
    Path("out/d.md").write_text("# Mine\n")
    assert dialectgen("doc", "d.td", "-o", "out").exit_code == 1
    assert Path("out/d.md").read_text() == "# Mine\n"
