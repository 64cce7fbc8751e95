"""Lark's LALR tables for grammar.lark.

Building them takes longer than generating a dialect, so they ship as JSON beside the
grammar. Nothing is written at run time, and stale tables are rebuilt in memory.
"""

import json
import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import TypedDict

from lark import Lark
from lark.grammar import NonTerminal
from lark.parsers.lalr_analysis import IntParseTable, Reduce, Shift
from lark.parsers.lalr_parser_state import ParseConf

from dialectgen.tablegen.syntax import reductions

GRAMMAR = Path(__file__).with_name("grammar.lark")
TABLES = Path(__file__).with_name("grammar_tables.json")


class Tables(TypedDict):
    """State 0 is the start. A rule is its origin, its length and its alias."""

    grammar_checksum: int
    end_state: int
    rules: list[tuple[str, int, str]]
    shifts: list[dict[str, int]]
    reductions: list[list[tuple[int, str]]]
    """For each state: a rule, and the tokens on which to reduce by it."""


class _Rule:
    """What Lark's parser reads of a rule. Its own class is slow to hash."""

    __slots__ = ("expansion", "origin")

    def __init__(self, origin: str, length: int) -> None:
        self.origin = NonTerminal(origin)
        self.expansion = (None,) * length


def build_tables(grammar: str) -> Tables:
    """Runs Lark's analysis, and numbers the states the same way every time."""
    lark = Lark(grammar, parser="lalr", lexer="basic")
    table = lark.parser.parser.parser.parse_table
    spelling = {terminal.name: terminal.pattern.value for terminal in lark.terminals}
    rules = {rule: number for number, rule in enumerate(lark.rules)}
    order = [table.start_states["start"]]
    shifts: list[dict[str, int]] = []
    reduced: list[list[tuple[int, str]]] = []
    for state in order:
        shifts.append({})
        lookaheads: dict[int, list[str]] = {}
        for symbol, (action, target) in sorted(table.states[state].items()):
            # Nonterminals are marked, since some are spelt like keywords.
            name = f"<{symbol}>" if symbol.islower() else spelling.get(symbol, symbol)
            if action is Reduce:
                lookaheads.setdefault(rules[target], []).append(name)
                continue
            if target not in order:
                order.append(target)
            shifts[-1][name] = order.index(target)
        reduced.append([(rule, " ".join(on)) for rule, on in lookaheads.items()])
    return Tables(
        grammar_checksum=zlib.crc32(grammar.encode()),
        end_state=order.index(table.end_states["start"]),
        rules=[(f"<{r.origin.name}>", len(r.expansion), str(r.alias)) for r in rules],
        shifts=shifts,
        reductions=reduced,
    )


def _current_tables() -> Tables:
    grammar = GRAMMAR.read_text(encoding="utf-8")
    try:
        tables: Tables = json.loads(TABLES.read_bytes())
    except (OSError, ValueError):
        return build_tables(grammar)
    is_current = tables["grammar_checksum"] == zlib.crc32(grammar.encode())
    return tables if is_current else build_tables(grammar)


@cache
def parser_configuration() -> ParseConf[int]:
    """The tables and callbacks, in the form that Lark's parser takes."""
    tables = _current_tables()
    rules = [_Rule(origin, length) for origin, length, _ in tables["rules"]]
    callbacks: dict[object, Callable[..., object]] = {
        rule: getattr(reductions, alias)
        for rule, (_, _, alias) in zip(rules, tables["rules"], strict=True)
    }
    states: dict[int, dict[str, tuple[object, object]]] = {}
    for state, shifts in enumerate(tables["shifts"]):
        states[state] = {symbol: (Shift, target) for symbol, target in shifts.items()}
        for rule, tokens in tables["reductions"][state]:
            states[state].update(dict.fromkeys(tokens.split(), (Reduce, rules[rule])))
    make_table: Callable[..., IntParseTable] = IntParseTable
    configure: Callable[..., ParseConf[int]] = ParseConf
    table = make_table(states, {"start": 0}, {"start": tables["end_state"]})
    return configure(table, callbacks, "start")


def serialized_tables() -> str:
    tables = build_tables(GRAMMAR.read_text(encoding="utf-8"))
    return json.dumps(tables, separators=(",", ":")) + "\n"


def refresh() -> None:
    TABLES.write_text(serialized_tables(), encoding="utf-8")
