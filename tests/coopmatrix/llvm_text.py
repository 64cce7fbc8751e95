"""Takes apart the text that LLVM prints. It shares no code with dialectgen's reader."""

import re
from functools import cache
from typing import NamedTuple

import ml_dtypes
import numpy as np
from llvmlite import binding

FLOATS = {
    "half": np.dtype(np.float16),
    "bfloat": np.dtype(ml_dtypes.bfloat16),
    "float": np.dtype(np.float32),
}


class RefusedError(Exception):
    """The simulator does not know this, or the program has undefined behaviour."""


class Type(NamedTuple):
    scalar: str
    bits: int
    count: int  # 1 for a scalar


class Instruction(NamedTuple):
    result: str | None
    opcode: str
    flags: frozenset
    text: str  # What follows the flags, without metadata.


class Function(NamedTuple):
    parameters: list  # of (Type, name)
    blocks: dict  # label -> list of Instruction, the entry first


_TYPE = r"<\d+ x [^>]+>|ptr(?: addrspace\(\d+\))?|i\d+|half|bfloat|float"
_ATTRIBUTE = (
    r"(?:noundef|noalias|nonnull|readonly|readnone|writeonly|returned|inreg|align \d+"
    r"|(?:range|captures|nofpclass)\([^)]*\)|initializes\(\(.*?\)\)) "
)
_OPERAND = re.compile(rf"({_TYPE}) (?:{_ATTRIBUTE})*(.+)")
_FLAGS = "nuw|nsw|nusw|inbounds|exact|disjoint|nneg|samesign|volatile|atomic"
_INSTRUCTION = re.compile(
    rf"  (?:(%\S+) = )?(?:tail )?(\w+)((?: (?:{_FLAGS}))*) ?(.*?)(?:, !\w.*)?"
)


@cache
def parse_type(text):
    if not re.fullmatch(_TYPE, text):
        raise RefusedError(f"type {text}")
    if vector := re.fullmatch(r"<(\d+) x (.+)>", text):
        return parse_type(vector[2])._replace(count=int(vector[1]))
    if text in FLOATS:
        return Type(text, FLOATS[text].itemsize * 8, 1)
    bits = 64 if text.startswith("ptr") else int(text[1:])
    if bits > 64:
        raise RefusedError(f"type {text}")
    return Type(text, bits, 1)


@cache
def split(text):
    """The parts between commas that no bracket encloses."""
    parts, depth, start = [], 0, 0
    for mark in re.finditer(r"[<(\[\])>,]", text):
        depth += (mark[0] in "<([") - (mark[0] in ">)]")
        if mark[0] == "," and depth == 0:
            parts.append(text[start : mark.start()].strip())
            start = mark.end()
    return (*parts, text[start:].strip()) if text else ()


@cache
def typed(text):
    """`i32 noundef %x` as its Type and `%x`."""
    found = _OPERAND.fullmatch(text)
    if not found:
        raise RefusedError(f"operand {text}")
    return parse_type(found[1]), found[2]


def parse_functions(text):
    """The functions that a module defines, by name. LLVM verifies it first."""
    module = binding.parse_assembly(text, binding.create_context())
    module.verify()
    definitions = re.finditer(
        r"^define [^@]*@([\w.]+)\((.*)\)[^()\n]*\{\n((?s:.*?))\n\}",
        str(module),
        re.MULTILINE,
    )
    return {
        found[1]: Function([typed(part) for part in split(found[2])], _blocks(found[3]))
        for found in definitions
    }


def _blocks(body):
    blocks, label = {}, None
    for line in filter(None, body.splitlines()):
        if heading := re.match(r"(\S+):", line):
            label = f"%{heading[1]}"
            continue
        found = _INSTRUCTION.fullmatch(line)
        if not found:
            raise RefusedError(line)
        flags = frozenset(found[3].split())
        instruction = Instruction(found[1], found[2], flags, found[4])
        blocks.setdefault(label, []).append(instruction)
    return blocks
