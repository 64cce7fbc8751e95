"""The functions that products become calls of, and the choice among them at run time."""

from contextlib import ExitStack

from llvmlite import ir

from dialectgen.dialects import llvm_intrinsics
from dialectgen.ir import add_attributes, string_attribute
from dialectgen.kernels.addressing import Size
from dialectgen.kernels.elements import I1, I8, I64
from dialectgen.kernels.neon.one_column import OneColumn
from dialectgen.kernels.neon.products import ByteDotProducts, Products
from dialectgen.kernels.neon.schedule import Schedule
from dialectgen.kernels.problem import each_problem
from dialectgen.kernels.sharing import SharedProduct
from dialectgen.passes.linking import probe_stack
from dialectgen.rewrite import Rewriter

_FEATURE_REGISTER, _DOT_PRODUCT_FIELD = "ID_AA64ISAR0_EL1", 0xF << 44
_UNKNOWN, _ABSENT, _PRESENT = 0, 1, 2


def define_kernel(shared: SharedProduct, method: type[Products]) -> ir.Function:
    """Only a whole function can have a feature that the rest of the module lacks."""
    op, rw = shared.define("neon", f".{method.name}"), Rewriter()
    function = op.function
    probe_stack(function)
    if method is ByteDotProducts:
        add_attributes(function, string_attribute("target-features", "+dotprod"))
    rw.position_before(op)
    with (
        each_problem(op, rw, shared.accumulates(function)) as problem,
        ExitStack() as remaining,
    ):
        products = method(rw, problem.factor, problem.signedness)
        if (is_column := problem.is_one_column) is not None:
            branch = remaining.enter_context(rw.if_(is_column))
            OneColumn(products, problem).emit()
            branch.otherwise()
        Schedule(products, problem).emit()
    rw.erase(op)
    return function


def define_dot_product_test(module: ir.Module) -> ir.Function:
    """Linux traps the read of the register and emulates it, so the answer is kept."""
    answer = ir.GlobalVariable(module, I8, module.get_unique_name("neon.dot_products"))
    answer.linkage, answer.initializer = "internal", I8(_UNKNOWN)
    name = module.get_unique_name("neon.has_dot_products")
    function = ir.Function(module, ir.FunctionType(I1, []), name)
    function.linkage = "internal"
    add_attributes(function, "nounwind")
    rw = Rewriter(function.append_basic_block("entry"))
    kept = rw.load(answer, align=1, ordering="monotonic")
    unknown = rw.icmp_unsigned("==", kept, I8(_UNKNOWN))
    with rw.if_(unknown, [kept], likely=False) as first_call:
        register = module.add_metadata([_FEATURE_REGISTER])
        fields = llvm_intrinsics.Builder(rw).read_volatile_register(I64, register)
        present = (Size(rw, fields) & _DOT_PRODUCT_FIELD) > 0
        found = rw.select(present, I8(_PRESENT), I8(_ABSENT))
        rw.store(found, answer, align=1, ordering="monotonic")
        first_call.carry(found)
    rw.ret(rw.icmp_unsigned("==", first_call.results[0], I8(_PRESENT)))
    return function
