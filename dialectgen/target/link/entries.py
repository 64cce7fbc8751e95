"""Small modules through which start-up code and engines call the user's functions."""

from collections.abc import Collection, Iterator, Sequence

from llvmlite import ir

from dialectgen.diagnostics.messages import error
from dialectgen.diagnostics.suggest import did_you_mean
from dialectgen.ir import BFloatType, add_attributes, source_span, string_attribute
from dialectgen.ir.analysis.data_layout import DataLayout
from dialectgen.ir.core.locations import source_notes
from dialectgen.ir.core.types import with_opaque_pointers
from dialectgen.ir.edit.annotations import kind_of, memory_attributes
from dialectgen.passes.sme.attributes import (
    COMPATIBLE_INTERFACE,
    NEW_ZA,
    SHARED_ZA,
    STREAMING_INTERFACE,
    has_shared_za,
)
from dialectgen.target.link.support import (
    HIDDEN_LINKAGES,
    PRINTING,
    prints,
    refuse_taken,
)

SLOT_BYTES = 8
_I8, _I32, _I64 = ir.IntType(8), ir.IntType(32), ir.IntType(64)
_POINTER = ir.PointerType()
_FLOATS = (ir.HalfType, BFloatType, ir.FloatType, ir.DoubleType)
# These choose a register, or say what is in the rest of it.
_PASSING = frozenset({"signext", "zeroext", "inreg", "nest", "swiftself", "swiftasync"})
_TIED_TO_CALLER = frozenset({"inalloca", "preallocated", "swifterror"})
_INTERFACE = {STREAMING_INTERFACE, COMPATIBLE_INTERFACE, *SHARED_ZA}


class Callables:
    """The functions of a module that Python can call. `provided` are defined elsewhere."""

    def __init__(self, module: ir.Module, provided: Collection[str] = ()) -> None:
        self._known = {
            function.name: function
            for function in module.functions
            if not function.is_declaration or function.name in provided
        }
        self.functions = [f for f in self._known.values() if not _why_not_callable(f)]
        self._numbers = {f.name: number for number, f in enumerate(self.functions)}

    def find(self, name: str) -> tuple[int, ir.Function]:
        """The function, after its number in `functions`."""
        if name not in self._known:
            hint = did_you_mean(name, self._known)
            raise error(f"the module defines no function @{name}", hint=hint)
        function = self._known[name]
        if reason := _why_not_callable(function):
            raise error(
                f"cannot call @{name}: {reason}",
                source_span(function),
                notes=source_notes(function),
            )
        return self._numbers[name], function


def _why_not_callable(function: ir.Function) -> str | None:
    if function.linkage in HIDDEN_LINKAGES:
        return f"it has {function.linkage} linkage"
    signature = function.ftype
    if signature.var_arg:
        return "it takes a variable number of arguments"
    for type_ in signature.args:
        if not _is_scalar(type_):
            return f"it takes a {type_}"
    for argument in function.args:
        for kind in _TIED_TO_CALLER.intersection(map(kind_of, argument.attributes)):
            return f"a parameter is {kind}"
    result = signature.return_type
    if not isinstance(result, ir.VoidType) and not _is_scalar(result):
        return f"it returns a {result}"
    return None


def _is_scalar(type_: ir.Type) -> bool:
    if isinstance(type_, ir.IntType):
        return type_.width <= 8 * SLOT_BYTES
    return isinstance(type_, (ir.PointerType, *_FLOATS))


def find_main(module: ir.Module) -> ir.Function:
    main = module.globals.get("main")
    if not isinstance(main, ir.Function) or main.is_declaration:
        hint = "define i32 @main() or void @main()"
        raise error("the module has no function @main", hint=hint)
    parameters = tuple(map(with_opaque_pointers, main.ftype.args))
    if parameters not in ((), (_I32, _POINTER)):
        reason: str | None = "it must take nothing, or an i32 and a ptr"
    elif not isinstance(main.ftype.return_type, ir.IntType | ir.VoidType):
        reason = "it must return an integer or void"
    else:
        reason = _why_not_callable(main)
    if reason:
        raise error(
            f"cannot start at @main: {reason}",
            source_span(main),
            notes=source_notes(main),
        )
    return main


def main_entry(module: ir.Module) -> ir.Module:
    """`i32 dialectgen_main(i32, ptr)`, which calls the module's `main`."""
    main, entry = find_main(module), ir.Module()
    builder = define_entry(entry, module, "dialectgen_main", _I32, _I32, _POINTER)
    result = call_across(builder, main, builder.function.args[: len(main.args)])
    flush(builder, module)
    if isinstance(result.type, ir.IntType):
        builder.ret(builder.trunc(builder.zext(result, _I64), _I32))
    else:
        builder.ret(_I32(0))
    return entry


def dispatcher(module: ir.Module, functions: Sequence[ir.Function]) -> ir.Module:
    """`void dialectgen_call(i64 number, ptr arena)`, which calls one of `functions`.

    The arena starts with a slot for the result, then one for each argument. A pointer is
    kept as its offset in the arena, where 0 stands for null.
    """
    entry = ir.Module()
    builder = define_entry(
        entry, module, "dialectgen_call", ir.VoidType(), _I64, _POINTER
    )
    number, arena = builder.function.args
    done = builder.append_basic_block()
    switch = builder.switch(number, done)
    for index, function in enumerate(functions):
        block = builder.append_basic_block()
        switch.add_case(_I64(index), block)
        builder.position_at_end(block)
        arguments = [
            _load_argument(builder, arena, slot, type_)
            for slot, type_ in enumerate(function.ftype.args, 1)
        ]
        result = call_across(builder, function, arguments)
        if not isinstance(result.type, ir.VoidType):
            builder.store(result, arena)
        builder.branch(done)
    builder.position_at_end(done)
    flush(builder, module)
    builder.ret_void()
    return entry


def define_entry(
    entry: ir.Module,
    module: ir.Module,
    name: str,
    result: ir.Type,
    *parameters: ir.Type,
) -> ir.IRBuilder:
    """Starts a function of `entry`, which is to be linked with the user's `module`."""
    refuse_taken(module, [name])
    function = ir.Function(entry, ir.FunctionType(result, parameters), name)
    add_attributes(function, "nounwind", string_attribute("frame-pointer", "all"))
    return ir.IRBuilder(function.append_basic_block())


def _load_argument(
    builder: ir.IRBuilder, arena: ir.Value, slot: int, type_: ir.Type
) -> ir.Value:
    address = builder.gep(arena, [_I64(slot)], source_etype=_I64)
    if not isinstance(type_, ir.PointerType):
        return builder.load(address, typ=type_)
    offset = builder.load(address, typ=_I64)
    pointer = builder.gep(arena, [offset], source_etype=_I8)
    is_null = builder.icmp_unsigned("==", offset, _I64(0))
    return builder.select(is_null, _POINTER(None), pointer)


def call_across(
    builder: ir.IRBuilder, function: ir.Function, arguments: Sequence[ir.Value]
) -> ir.Value:
    """Calls a function of another module, in the mode and with the ZA that it expects."""
    signature = with_opaque_pointers(function.ftype)
    assert isinstance(signature, ir.FunctionType)
    callee = ir.Function(builder.module, signature, function.name)
    callee.calling_convention = function.calling_convention
    interface = _INTERFACE.intersection(function.attributes)
    for ours, theirs in zip(callee.args, function.args, strict=True):
        add_attributes(ours, *_passing(theirs))
    if has_shared_za(function):
        add_attributes(builder.function, NEW_ZA)
    add_attributes(callee, *interface)
    call = builder.call(callee, arguments, attrs=["noinline"])
    call.arg_attributes = {n: each.attributes for n, each in enumerate(callee.args)}
    return call


def _passing(parameter: ir.Argument) -> Iterator[str]:
    """The attributes that say how it is passed, with bytes for the other module's types."""
    attributes, module = parameter.attributes, parameter.parent.module
    yield from _PASSING.intersection(attributes)
    for attribute, type_ in memory_attributes(attributes, parameter.type, module):
        if (kind := kind_of(attribute)) in ("byval", "sret"):
            layout = DataLayout(module)
            yield f"{kind}({ir.ArrayType(_I8, layout.alloc_size(type_))})"
            yield f"align {attributes.align or layout.alignment(type_)}"


def flush(builder: ir.IRBuilder, module: ir.Module) -> None:
    if prints(module):
        name = f"{PRINTING}flush"
        refuse_taken(module, [name])
        routine = builder.module.globals.get(name) or ir.Function(
            builder.module, ir.FunctionType(ir.VoidType(), ()), name
        )
        builder.call(routine, ())
