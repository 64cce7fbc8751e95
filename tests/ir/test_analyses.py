"""The analyses agree with what `opt` prints, on seeded random input."""

import itertools
import random
import re
import subprocess

import pytest
from llvmlite import ir

from dialectgen.ir import (
    CallGraph,
    DataLayout,
    Dominators,
    Loops,
    PostDominators,
    parse_module,
)
from tests.support.tools import llvm_tool


def opt_prints(text, passes):
    command = [llvm_tool("opt"), "-disable-output", f"-passes={passes}"]
    done = subprocess.run(
        command, input=text, text=True, capture_output=True, check=True
    )
    return done.stderr


def random_function(seed):
    """With exits, endless loops, irreducible cycles and unreachable blocks."""
    pick = random.Random(seed)
    count = pick.randint(2, 16)
    yield f"define void @f{seed}(i32 %x) {{"
    for block in range(count):
        near = [*range(1, count), *[min(block + 1, count - 1)] * count]
        targets = pick.choices(near, k=pick.choice([0, 1, 1, 1, 1, 2, 2, 2, 2, 3]))
        labels = [f"label %b{each}" for each in targets]
        cases = " ".join(f"i32 {n}, {label}" for n, label in enumerate(labels[1:]))
        end = f"switch i32 %x, {labels[0]} [{cases}]" if labels else "ret void"
        yield f"b{block}: {end}"
    yield "}"


FUNCTIONS = "\n".join(line for seed in range(400) for line in random_function(seed))


def reports(passes, heading):
    parts = re.split(rf"(?m)^{heading}.*\n", opt_prints(FUNCTIONS, passes))
    return zip(parse_module(FUNCTIONS).functions, parts[1:], strict=True)


def names(values):
    return sorted(each.name for each in values)


@pytest.mark.parametrize(
    ("kind", "passes"),
    [(Dominators, "print<domtree>"), (PostDominators, "print<postdomtree>")],
)
def test_trees(kind, passes):
    for function, report in reports(passes, r"\w+Tree for function"):
        path, above = {}, {}
        for depth, name in re.findall(r"\[(\d+)\] %(\w+)", report):
            path[int(depth)] = name
            above[name] = [path[at] for at in sorted(path) if at <= int(depth)]
        tree = kind(function)
        assert names(tree.preorder()) == sorted(above)
        for block in tree.preorder():
            parent = tree.immediate(block)
            assert above[block.name][-2:-1] == ([parent.name] if parent else [])
            assert not parent or block in tree.children(parent)
            ours = (each for each in function.blocks if tree.dominates(each, block))
            assert names(ours) == sorted(above[block.name])
        if kind is PostDominators:
            roots = re.findall(r"%(\w+)", report.partition("Roots:")[2])
            assert names(tree.roots) == sorted(roots)


def test_loops():
    deepest = 0
    for function, report in reports("print<loops>", "Loop info for"):
        expected, loops = {}, Loops(function)
        for depth, blocks in re.findall(r"depth (\d+) containing: (.*)", report):
            marks = "", "[^,]*<latch>", "[^,]*<exiting>"
            found = [re.findall(rf"%(\w+){mark}", blocks) for mark in marks]
            expected[found[0][0]] = [int(depth), *map(sorted, found)]
        assert expected == {
            loop.blocks[0].name: [
                loop.depth,
                names(loop.blocks),
                names(loop.latches),
                names({source for source, _ in loop.exit_edges}),
            ]
            for loop in loops
        }
        for block in function.blocks:
            around = [None, *(loop for loop in loops if block in loop)]
            assert loops.innermost(block) is around[-1]
            assert loops.depth(block) == len(around) - 1
            assert [loop.parent for loop in around[1:]] == around[:-1]
            deepest = max(deepest, loops.depth(block))
    assert deepest >= 3


SUM = """
define void @f(i1 %c) {
entry:
  %a = freeze i1 %c
  br label %outer
outer:
  br i1 %c, label %inner, label %exit
inner:
  br i1 %c, label %inner, label %outer
exit:
  ret void
}"""


def test_a_preheader_leads_nowhere_else():
    [function] = parse_module(SUM).functions
    outer, inner = Loops(function)
    assert outer.preheader is function.blocks[0] and inner.preheader is None


def test_instructions_dominate_in_their_order():
    [function] = parse_module(SUM).functions
    steps = [*function.blocks[0].instructions, function.blocks[-1].terminator]
    before, after = Dominators(function), PostDominators(function)
    for (i, first), (j, second) in itertools.product(enumerate(steps), repeat=2):
        assert before.dominates(first, second) == (i <= j)
        assert after.dominates(first, second) == (i >= j)


def test_a_declaration_has_empty_analyses():
    [function] = parse_module("declare void @f()").functions
    assert Dominators(function).preorder() == PostDominators(function).roots == []
    assert list(Loops(function)) == []


def test_nesting_deeper_than_pythons_stack():
    function = ir.Function(ir.Module(), ir.FunctionType(ir.VoidType(), []), "f")
    blocks = [function.append_basic_block() for _ in range(4002)]
    for at, block in enumerate(blocks[:-1]):
        back = blocks[4001 - at] if at > 2000 else blocks[at + 1]
        ir.IRBuilder(block).cbranch(ir.IntType(1)(0), blocks[at + 1], back)
    assert Loops(function).depth(blocks[2000]) == 2000
    assert PostDominators(function).dominates(blocks[-1], blocks[0])


def random_calls(count):
    pick = random.Random(0)
    yield "@alias = alias void (), ptr @f0\ndeclare void @outside(ptr)"
    for caller in range(count):
        near = [f"@f{(caller + step) % count}" for step in range(-3, 4)]
        callees = pick.choices(
            [*near, "%p", "@alias", "@outside"], k=pick.randint(0, 4)
        )
        calls = (f"call void {callee}(ptr @f1)" for callee in callees)
        yield "\n".join([f"define void @f{caller}(ptr %p) {{", *calls, "ret void }"])


def test_the_call_graph():
    text = "\n".join(random_calls(200))
    module = parse_module(text)
    graph, report = CallGraph(module), opt_prints(text, "print-callgraph")
    nodes = dict(re.findall(r"node for function: '(f\d+)'.*\n((?:  .*\n)*)", report))
    assert len(nodes) == 200
    for name, edges in nodes.items():
        function = module.get_global(name)
        assert names(graph.callees(function)) == sorted({*re.findall("'(.*)'", edges)})
        assert len(graph.indirect_calls(function)) == edges.count("external node")
        callers = [each for each in nodes if f"'{name}'" in nodes[each]]
        assert names(graph.callers(function)) == sorted(callers)
        count = sum(each.count(f"'{name}'") for each in nodes.values())
        assert len(graph.calls_to(function)) == count

    lines = re.findall(r"SCC #\d+: (.*)", opt_prints(text, "print-callgraph-sccs"))
    groups = {line: sorted(re.findall(r"f\d+|outside", line)) for line in lines}
    assert sorted(map(names, graph.bottom_up())) == sorted(
        filter(None, groups.values())
    )
    for line, group in groups.items():
        for name in group:
            is_recursive = len(group) > 1 or "self-loop" in line
            assert graph.is_recursive(module.get_global(name)) == is_recursive

    below = {}
    for group in graph.bottom_up():
        outside = {each for f in group for each in graph.callees(f)} - {*group}
        below |= dict.fromkeys(group, {*group}.union(*(below[f] for f in outside)))
        assert set(graph.reachable(group[0])) == below[group[0]]


@pytest.mark.parametrize(
    "analysis", [Dominators, PostDominators, Loops, CallGraph, DataLayout]
)
def test_a_module_is_not_taken_for_a_function_nor_the_reverse(analysis):
    module = parse_module("define void @f() { ret void }")
    wrong = module.globals["f"] if analysis in (CallGraph, DataLayout) else module
    with pytest.raises(TypeError, match=r"ir \w+, got (Module|Function)"):
        analysis(wrong)
