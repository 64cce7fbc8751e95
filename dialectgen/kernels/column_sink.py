"""Where the sums of a product with one column go, each on its own."""

from llvmlite import ir

from dialectgen.kernels import epilogue
from dialectgen.kernels.addressing import Size
from dialectgen.kernels.arithmetic import Arithmetic
from dialectgen.kernels.loops import either
from dialectgen.kernels.problem import Problem


def store_sum(
    problem: Problem,
    first: epilogue.Lanes,
    total: ir.Value,
    row: Size,
    target: ir.Value,
) -> None:
    """An epilogue runs on a vector, of which `first` moves only the first lane."""
    rw, math = problem.rw, Arithmetic(problem.rw)
    total = either(
        rw,
        problem.accumulates,
        lambda: math.add(rw.load(target, typ=total.type), total),
        lambda: total,
    )
    if not problem.stages:
        rw.store(total, target)
        return
    line = epilogue.OneVector(first)
    columns = epilogue.Columns(math, line, Size(rw, 0), problem.c.element)
    place = epilogue.Place(epilogue.Rows(lambda: row), [target])
    epilogue.bind_store(problem.stages, columns)([columns.splat(total)], place)
