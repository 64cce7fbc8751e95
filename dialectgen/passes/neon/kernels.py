"""The functions that matmuls become calls of, and the choice among them at run time."""

from collections.abc import Callable
from functools import cache

from llvmlite import ir

from dialectgen.dialects import llvm_intrinsics, matrix
from dialectgen.ir import add_attributes, string_attribute
from dialectgen.kernels.addressing import Size, View
from dialectgen.kernels.elements import I64
from dialectgen.passes.neon.matmul import MatmulSchedule
from dialectgen.passes.neon.products import ByteDotProducts, Products
from dialectgen.passes.neon.vectors import I8
from dialectgen.rewrite import Rewriter

_I1, _POINTER = ir.IntType(1), ir.PointerType()
_MATMUL = ir.FunctionType(ir.VoidType(), [*[I64] * 3, *[_POINTER, I64] * 3, _I1])
_PARAMETERS = ("m", "n", "k", "a", "a_stride", "b", "b_stride", "c", "c_stride", "adds")
_FEATURE_REGISTER, _DOT_PRODUCT_FIELD = "ID_AA64ISAR0_EL1", 0xF << 44
_UNKNOWN, _ABSENT, _PRESENT = 0, 1, 2


def call_kernel(rw: Rewriter, kernel: ir.Function, op: matrix.MatmulOp) -> None:
    matrices = [op.a, op.a_stride, op.b, op.b_stride, op.c, op.c_stride]
    rw.call(kernel, [op.m, op.n, op.k, *matrices, _I1(op.accumulate)])


class Kernels:
    """Adds each function to the module when it is first asked for.

    Only a whole function can have a feature that the rest of the module lacks.
    """

    def __init__(self, module: ir.Module) -> None:
        self._module = module
        self.matmul: Callable[
            [type[Products], ir.Type, matrix.Signedness], ir.Function
        ] = cache(self._matmul)
        self.has_dot_products: Callable[[], ir.Function] = cache(self._has_dot_products)

    def _matmul(
        self, method: type[Products], factor: ir.Type, signedness: matrix.Signedness
    ) -> ir.Function:
        name = f"matmul.{factor}"
        if signedness != matrix.Signedness.Signed:
            name += f".{signedness.name}"
        rw = self._define(f"{name}.{method.name}", _MATMUL)
        function, products = rw.function, method(rw, factor, signedness)
        if method is ByteDotProducts:
            add_attributes(function, string_attribute("target-features", "+dotprod"))
        for argument, parameter in zip(function.args, _PARAMETERS, strict=True):
            argument.name = parameter
        m, n, k, a, a_stride, b, b_stride, c, c_stride, adds = function.args
        MatmulSchedule(
            products,
            View(a, factor, Size(rw, a_stride)),
            View(b, factor, Size(rw, b_stride)),
            View(c, products.sum, Size(rw, c_stride)),
        ).emit(Size(rw, m), Size(rw, n), Size(rw, k), adds)
        rw.ret_void()
        return function

    def _has_dot_products(self) -> ir.Function:
        """Linux traps the read of the register and emulates it, so the answer is kept."""
        module = self._module
        answer = ir.GlobalVariable(module, I8, self._name("dot_products"))
        answer.linkage, answer.initializer = "internal", I8(_UNKNOWN)
        rw = self._define("has_dot_products", ir.FunctionType(_I1, []))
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
        return rw.function

    def _define(self, name: str, signature: ir.FunctionType) -> Rewriter:
        function = ir.Function(self._module, signature, self._name(name))
        function.linkage = "internal"
        add_attributes(function, "nounwind")
        return Rewriter(function.append_basic_block("entry"))

    def _name(self, name: str) -> str:
        return self._module.get_unique_name(f"neon.{name}")
