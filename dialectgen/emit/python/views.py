"""What the template of a module is given."""

import re
from collections.abc import Collection, Sequence

from dialectgen.emit.python.attributes import given_type
from dialectgen.emit.python.classes import ClassWriter, default_of
from dialectgen.emit.python.docstrings import doc_of
from dialectgen.emit.python.expressions import predicate_alias
from dialectgen.emit.python.passes import pass_view
from dialectgen.emit.python.predicates import predicate_views
from dialectgen.emit.python.shared import Shared
from dialectgen.model.dialect import Dialect, Op, Role

ABI = 2


class ModuleView:
    """`model` is the dialect itself, and each view has its own part of it as `model`."""

    abi = ABI

    def __init__(
        self, dialect: Dialect, *, user_predicates: bool = True, meanings: bool = True
    ) -> None:
        self.model = dialect
        self.doc = doc_of(dialect.definition, f"The `{dialect.name}` dialect.")
        shared = Shared(dialect.enums)
        classes = ClassWriter(dialect, shared, user_predicates=user_predicates)
        self.types = [classes.type(each) for each in dialect.types]
        self.op_classes = [classes.op_class(each) for each in dialect.op_classes]
        self.ops = [classes.op(each) for each in dialect.ops]
        self.structs = [classes.struct(each) for each in dialect.structs]
        self.passes = [pass_view(each) for each in dialect.passes]
        # A mnemonic such as `str` makes a method that hides the builtin in the class.
        self._hidden = {"bool", "float", "int", "str"} & {o.method for o in dialect.ops}
        self.parameters = {
            op.name: builder_parameters(op, self._hidden, shared) for op in dialect.ops
        }
        self.predicates = predicate_views(shared)
        self.constants = shared.constants
        self._functions = classes.functions
        self.has_rules = False
        self.patterns: Sequence[object] = ()
        self.meanings: Sequence[object] = ()
        self.representations: Sequence[object] = ()
        self.siblings: Sequence[str] = ()
        self.dialects_with_meanings: Sequence[str] = ()
        if dialect.patterns or dialect.meanings or dialect.representations:
            self._add_patterns(user_predicates, meanings)

    def _add_patterns(self, user_predicates: bool, meanings: bool) -> None:
        """Without user predicates there are no patterns, nor meanings that need one."""
        from dialectgen.emit.python.patterns import PatternWriter, representation_view

        dialect, own = self.model, self.model.definition.python_name
        patterns = [
            PatternWriter(each, own).view()
            for each in dialect.patterns * user_predicates
        ]
        views = [
            PatternWriter(each, own).view() for each in dialect.meanings * meanings
        ]
        types = [*map(representation_view, dialect.representations * meanings)]
        if not user_predicates:
            # A later meaning must not take over the cases of one that is left out.
            unknown = {view.model.source.use.op for view in views if view.functions}
            views = [view for view in views if view.model.source.use.op not in unknown]
            types = [view for view in types if not view.functions]
        self.patterns, self.meanings, self.representations = patterns, views, types
        self.has_rules = bool(self.patterns or views or types)
        self._functions.update(*(view.functions for view in (*patterns, *views)))
        self._functions.update(*(view.functions for view in types))
        modules = (m for view in (*patterns, *views) for m in view.model.modules)
        self.siblings = sorted(set(modules) - {own})
        ops = (view.model.source.use.op for view in views)
        self.dialects_with_meanings = sorted(
            {op.name.removesuffix(f".{op.mnemonic}") for op in ops}
        )

    @property
    def imports(self) -> list[list[str]]:
        """Groups of import lines, in isort's order."""
        ops = self.model.ops
        has_varargs = any(o.role is Role.VARARGS for op in ops for o in op.operands)
        typing = [
            *["TYPE_CHECKING"] * bool(self.siblings),
            *["NamedTuple"] * bool(self.model.tables),
        ]
        standard = [
            *["import builtins"] * bool(self._hidden),
            *["import enum"] * bool(self.model.enums),
            *["from collections.abc import Iterable"] * has_varargs,
            *[f"from typing import {', '.join(typing)}"] * bool(typing),
        ]
        uses_ir = ops or any(
            each.role is Role.TYPE
            for parts in (
                *(type_.parameters for type_ in self.model.types),
                *(struct.fields for struct in self.model.structs),
            )
            for each in parts
        )
        groups = [
            standard,
            ["from llvmlite import ir"]
            * bool(uses_ir or self.has_rules or self.predicates),
            [
                *["from dialectgen import rewrite"]
                * bool(self.patterns or self.meanings or self.passes),
                "from dialectgen.runtime import abi as rt",
            ],
        ]
        return [group for group in groups if group]

    @property
    def predicate_imports(self) -> list[tuple[str, str, str]]:
        """The module, the name and the alias of each of the user's predicates."""
        parts = (each.rpartition(".") for each in sorted(self._functions))
        return [(m, name, predicate_alias(f"{m}.{name}")) for m, _, name in parts]


def builder_parameters(
    op: Op, hidden: Collection[str] = (), shared: Shared | None = None
) -> list[str]:
    """The parameters of an op's builder method, after `self`."""

    def annotation(name: str) -> str:
        if not hidden:
            return name
        return re.sub(r"\w+", lambda m: "builtins." * (m[0] in hidden) + m[0], name)

    parameters = ["result_type: ir.Type"] * op.explicit_result
    after_default = False
    for operand in op.operands:
        default = default_of(operand, shared)
        if after_default and not default and "*" not in parameters:
            parameters.append("*")
        after_default = after_default or bool(default)
        declared = f"{operand.python_name}: {annotation(given_type(operand))}"
        parameters.append(f"{declared} = {default}" if default else declared)
    if "*" not in parameters:
        parameters.append("*")
    return [*parameters, f'name: {annotation("str")} = ""']
