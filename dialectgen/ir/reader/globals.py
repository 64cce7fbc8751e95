"""Reading functions' headings, variables and aliases.

Globals refer to each other in any order, so each is read in two steps. The first stops
before anything that may name another global, and returns the second.
"""

from collections.abc import Callable
from functools import partial

from llvmlite import ir

from dialectgen.ir.core.attributes import OpenFunctionAttributes
from dialectgen.ir.core.constants import ConstantExpression
from dialectgen.ir.core.modules import Alias, ReadFunction, ReadGlobal, ReadVariable
from dialectgen.ir.core.spelling import name_of, unquoted
from dialectgen.ir.reader.bodies import BodyReader
from dialectgen.ir.reader.scope import Scope
from dialectgen.ir.reader.types import BOOL, VOID, argument_attributes
from dialectgen.ir.reader.values import EXPRESSIONS

_LINKAGES = {
    *("private", "internal", "available_externally", "linkonce", "linkonce_odr"),
    *("weak", "weak_odr", "common", "appending", "extern_weak", "external"),
}
_KINDS = "global", "constant", "alias", "ifunc"
_CONVENTION_PREFIXES = (
    *("cc", "aarch64_", "amdgpu_", "ptx_", "riscv_", "spir_", "x86_", "cheriot_"),
)

Declared = tuple[ReadGlobal, Callable[[], None]]


class GlobalReader(BodyReader):
    # The name that each global's token gets.
    names: dict[str, str]

    def variable_or_alias(self) -> Declared:
        token = self.tokens.pop()
        self.expect("=")
        kind = next(word for word in reversed(self.tokens) if word in _KINDS)
        name = self.names[token]
        if kind in ("global", "constant"):
            return self._variable(name)
        alias = Alias(self.module, self.pointer(0), name)
        self.module.add_global(alias)
        self._scope_words(alias)
        self._address_word(alias)
        alias.kind = self.tokens.pop()
        alias.value_type = self.type_or_function_type()
        self.expect(",")
        if self.at_type():
            alias.type = self._pointer_type()
        return alias, partial(self._finish_alias, alias)

    def _pointer_type(self) -> ir.PointerType:
        type_ = self.type()
        assert isinstance(type_, ir.PointerType)
        return type_

    def _finish_alias(self, alias: Alias) -> None:
        is_untyped = self.tokens[-1] in EXPRESSIONS
        if is_untyped:
            # The last pointer type is the expression's: its base, or what it is cast to.
            alias.type = self._aliasee_type()
        alias.target = self.value(alias.type)
        while self.more():
            self._placement(alias)
        self.attachments(alias.metadata)

    def _aliasee_type(self) -> ir.PointerType:
        saved = self.tokens.copy()
        expression = self.value(VOID)
        assert isinstance(expression, ConstantExpression)
        if expression.layout.startswith("getelementptr"):
            type_ = expression.operands[0].type
        else:
            self.tokens = saved[: saved.index("to", len(self.tokens))]
            type_ = self.type()
        self.tokens = saved
        assert isinstance(type_, ir.PointerType)
        return type_

    def _variable(self, name: str) -> Declared:
        variable = ReadVariable(self.module, BOOL, name)
        self._scope_words(variable)
        self._address_word(variable)
        variable.addrspace = int(self.option("addrspace") or 0)
        variable.type = self.pointer(variable.addrspace)
        variable.externally_initialized = self.accept("externally_initialized")
        variable.global_constant = self.tokens.pop() == "constant"
        variable.value_type = self.type()
        return variable, partial(self._finish_variable, variable)

    def _finish_variable(self, variable: ReadVariable) -> None:
        if variable.linkage not in ("external", "extern_weak"):
            variable.initializer = self.value(variable.value_type)
        while self.more():
            if not self._placement(variable):
                option = self.tokens.pop()
                if option == "code_model":
                    option += f" {self.tokens.pop()}"
                variable.options += (option,)
        self.attachments(variable.metadata)
        variable.attributes = frozenset(self.attribute_group())

    def function(self) -> Declared:
        token = next(word for word in reversed(self.tokens) if word.startswith("@"))
        function = ReadFunction(
            self.module, ir.FunctionType(VOID, ()), self.names[token]
        )
        self.scopes[token] = scope = Scope(function)
        function.scope, function.blocks = scope.names, scope.blocks
        self.tokens.pop()
        # A declaration's metadata comes first, and names only nodes.
        self.attachments(function.metadata)
        self._scope_words(function)
        words = self.words_before_type()
        if words and _is_calling_convention(words[0]):
            function.calling_convention = words.pop(0)
        function.return_value.type = self.type()
        function.return_value.attributes = argument_attributes(words)
        self.expect(token, "(")
        self._parameters(scope)
        self._address_word(function)
        addrspace = self.option("addrspace")
        function.addrspace = None if addrspace is None else int(addrspace)
        function.type = self.pointer(function.addrspace or 0)
        return function, partial(self._finish_function, function)

    def _parameters(self, scope: Scope) -> None:
        function, var_arg = scope.function, False
        arguments: list[ir.Argument] = []
        while self.before(")"):
            if var_arg := self.accept("..."):
                continue
            argument = object.__new__(ir.Argument)
            argument.parent, argument.type = function, self.type()
            argument.attributes = argument_attributes(self.attributes_before_value())
            is_named = self.tokens[-1][0] == "%"
            scope.values[self.tokens.pop() if is_named else f"%{len(arguments)}"] = (
                argument
            )
            arguments.append(argument)
        function.args = tuple(arguments)
        types = [argument.type for argument in arguments]
        function.ftype = ir.FunctionType(function.return_value.type, types, var_arg)

    def _finish_function(self, function: ReadFunction) -> None:
        function.attributes = OpenFunctionAttributes(self.attribute_group())
        while self._placement(function):
            pass
        if self.accept("gc"):
            function.gc = unquoted(self.tokens.pop())
        if self.accept("prefix"):
            function.prefix = self.typed_value()
        if self.accept("prologue"):
            function.prologue = self.typed_value()
        if self.accept("personality"):
            function.attributes._personality = self.typed_value()
        self.attachments(function.metadata)
        self.accept("{")

    def _scope_words(self, value: ReadGlobal) -> None:
        value.linkage = self.one_of(_LINKAGES)
        value.dso_local = self.accept("dso_local")
        value.visibility = self.one_of(("hidden", "protected"))
        value.storage_class = self.one_of(("dllimport", "dllexport"))
        if self.tokens[-1] == "thread_local":
            value.thread_local = self.attribute()

    def _address_word(self, value: ReadGlobal) -> None:
        value.unnamed_addr = self.accept("unnamed_addr")
        value.local_unnamed_addr = self.accept("local_unnamed_addr")

    def _placement(self, value: ReadGlobal) -> bool:
        """Reads a section, partition, comdat or alignment, if one comes next."""
        if self.accept("section"):
            value.section = unquoted(self.tokens.pop())
        elif self.accept("partition"):
            value.partition = unquoted(self.tokens.pop())
        elif self.accept("align"):
            value.align = int(self.tokens.pop())
        elif self.tokens[-2:] == ["(", "comdat"]:
            value.comdat = name_of(self.option("comdat") or "")
        elif self.accept("comdat"):
            value.comdat = value.name
        else:
            return False
        return True


def _is_calling_convention(word: str) -> bool:
    return word.endswith("cc") or word.startswith(_CONVENTION_PREFIXES)
