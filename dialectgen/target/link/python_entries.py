"""Entries that CPython calls as it does a C extension's functions.

One converts the usual arguments itself, several times faster than Python code could. It
hands any other call, and so every error, to the Python callable that is its `self`.
"""

import ctypes
from collections.abc import Sequence

from llvmlite import ir

from dialectgen.ir import call_pointer
from dialectgen.target.link.entries import call_across, define_entry, flush

_I8, _I32, _I64 = ir.IntType(8), ir.IntType(32), ir.IntType(64)
_POINTER, _DOUBLE, _VOID = ir.PointerType(), ir.DoubleType(), ir.VoidType()
# `Py_buffer`, which is part of CPython's stable ABI, and the members that we use.
_VIEW = ir.LiteralStructType(
    [_POINTER, _POINTER, _I64, _I64, _I32, _I32, *[_POINTER] * 5]
)
_DATA, _OWNER, _FORMAT = 0, 1, 6
_C_CONTIGUOUS_WITH_FORMAT = 0x3C


def entry_name(number: int) -> str:
    return f"dialectgen_enter_{number}"


def python_entries(
    module: ir.Module, functions: Sequence[ir.Function], array_class: type
) -> ir.Module:
    """A `METH_FASTCALL` function for each of `functions`, valid in this process only."""
    entries = ir.Module()
    for number, function in enumerate(functions):
        signature = _POINTER, _POINTER, _POINTER, _I64
        builder = define_entry(entries, module, entry_name(number), *signature)
        _Entry(builder, array_class).build(module, function)
    return entries


def _is_quick(type_: ir.Type) -> bool:
    quick = ir.IntType, ir.PointerType, ir.FloatType, ir.DoubleType, ir.VoidType
    return isinstance(type_, quick)


class _Entry:
    def __init__(self, builder: ir.IRBuilder, array_class: type) -> None:
        self._builder = builder
        self._array_class = array_class
        self._slow = builder.append_basic_block("slow")

    def build(self, module: ir.Module, function: ir.Function) -> None:
        builder, signature = self._builder, function.ftype
        fallback, objects, count = builder.function.args
        self._views = {
            index: self._new_view()
            for index, type_ in enumerate(signature.args)
            if isinstance(type_, ir.PointerType)
        }
        if all(map(_is_quick, (signature.return_type, *signature.args))):
            self._require(builder.icmp_signed("==", count, _I64(len(signature.args))))
            self._call(module, function, objects)
        else:
            builder.branch(self._slow)
        builder.position_at_end(self._slow)
        self._api("PyErr_Clear", _VOID)
        self._release_views()
        arguments = fallback, objects, count, _POINTER(None)
        builder.ret(self._api("PyObject_Vectorcall", _POINTER, *arguments))

    def _call(self, module: ir.Module, function: ir.Function, given: ir.Value) -> None:
        builder, arguments = self._builder, []
        for index, type_ in enumerate(function.ftype.args):
            align = function.args[index].attributes.align
            place = builder.gep(given, [_I64(index)], source_etype=_POINTER)
            value = builder.load(place, typ=_POINTER)
            if isinstance(type_, ir.PointerType):
                arguments.append(self._pointer(value, self._views[index], align))
            elif isinstance(type_, ir.IntType):
                arguments.append(self._integer(value, type_))
            else:
                arguments.append(self._float(value, type_))
        thread = self._api("PyEval_SaveThread", _POINTER)
        result = call_across(builder, function, arguments)
        flush(builder, module)
        self._api("PyEval_RestoreThread", _VOID, thread)
        self._release_views()
        builder.ret(self._boxed(result))

    def _address(self, address: int) -> ir.Value:
        return self._builder.inttoptr(_I64(address), _POINTER)

    def _api(self, name: str, result: ir.Type, *arguments: ir.Value) -> ir.Value:
        """Calls CPython by address, so that no name of the user's can get in the way."""
        address = ctypes.cast(ctypes.pythonapi[name], ctypes.c_void_p).value or 0
        signature = ir.FunctionType(result, [each.type for each in arguments])
        return call_pointer(self._builder, signature, self._address(address), arguments)

    def _require(self, condition: ir.Value) -> None:
        rest = self._builder.append_basic_block()
        self._builder.cbranch(condition, rest, self._slow)
        self._builder.position_at_end(rest)

    def _require_equal(self, value: ir.Value, expected: int | None) -> None:
        constant = ir.Constant(value.type, expected)
        self._require(self._builder.icmp_signed("==", value, constant))

    def _new_view(self) -> ir.Value:
        """Releasing a view of nothing does nothing, and its data is null."""
        view = self._builder.alloca(_VIEW)
        view.type = _POINTER
        for member in (_DATA, _OWNER):
            self._builder.store(_POINTER(None), self._member(view, member))
        return view

    def _member(self, view: ir.Value, member: int) -> ir.Value:
        return self._builder.gep(view, [_I32(0), _I32(member)], source_etype=_VIEW)

    def _release_views(self) -> None:
        for view in self._views.values():
            self._api("PyBuffer_Release", _VOID, view)

    def _pointer(self, value: ir.Value, view: ir.Value, align: int) -> ir.Value:
        builder = self._builder
        with builder.if_then(builder.icmp_signed("!=", value, self._address(id(None)))):
            array_class = self._address(id(self._array_class))
            self._require_equal(
                self._api("PyObject_IsInstance", _I32, value, array_class), 1
            )
            flags = _I32(_C_CONTIGUOUS_WITH_FORMAT)
            self._require_equal(
                self._api("PyObject_GetBuffer", _I32, value, view, flags), 0
            )
            # One letter means plain numbers in this CPU's byte order, unless it is O.
            letters = builder.load(self._member(view, _FORMAT), typ=_POINTER)
            first = builder.load(letters, typ=_I8)
            self._require(builder.icmp_signed("!=", first, _I8(ord("O"))))
            second = builder.gep(letters, [_I64(1)], source_etype=_I8)
            self._require_equal(builder.load(second, typ=_I8), 0)
        data = builder.load(self._member(view, _DATA), typ=_POINTER)
        if align > 1:
            excess = builder.and_(builder.ptrtoint(data, _I64), _I64(align - 1))
            self._require_equal(excess, 0)
        return data

    def _number(self, converter: str, type_: ir.Type, value: ir.Value) -> ir.Value:
        number = self._api(converter, type_, value)
        self._require_equal(self._api("PyErr_Occurred", _POINTER), None)
        return number

    def _integer(self, value: ir.Value, type_: ir.IntType) -> ir.Value:
        builder, number = self._builder, self._number("PyLong_AsLongLong", _I64, value)
        if type_.width < _I64.width:
            self._require(
                builder.icmp_signed(">=", number, _I64(-(1 << type_.width - 1)))
            )
            self._require(
                builder.icmp_signed("<=", number, _I64((1 << type_.width) - 1))
            )
        return builder.trunc(number, type_)

    def _float(self, value: ir.Value, type_: ir.Type) -> ir.Value:
        builder, number = (
            self._builder,
            self._number("PyFloat_AsDouble", _DOUBLE, value),
        )
        narrow = builder.fptrunc(number, type_)
        # An infinity that is not the number itself is an overflow.
        is_finite = builder.fcmp_ordered("ord", builder.fsub(narrow, narrow), narrow)
        is_exact = builder.fcmp_unordered("==", builder.fpext(narrow, _DOUBLE), number)
        self._require(builder.or_(is_finite, is_exact))
        return narrow

    def _boxed(self, result: ir.Value) -> ir.Value:
        builder, type_ = self._builder, result.type
        if isinstance(type_, ir.VoidType):
            nothing = self._address(id(None))
            self._api("Py_IncRef", _VOID, nothing)
            return nothing
        if isinstance(type_, ir.PointerType):
            return self._api("PyLong_FromVoidPtr", _POINTER, result)
        if isinstance(type_, ir.IntType):
            extend = builder.zext if type_.width == 1 else builder.sext
            return self._api("PyLong_FromLongLong", _POINTER, extend(result, _I64))
        return self._api("PyFloat_FromDouble", _POINTER, builder.fpext(result, _DOUBLE))
