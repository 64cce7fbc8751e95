"""Random well-typed TableGen programs. A few fail when evaluated, as real ones do."""

import random
import re

_PRELUDE = """\
class Base<int w> { int weight = w; string tag = "t" # w; list<int> parts = [w, 1]; }
class Derived<int w> : Base<!add(w, 1)> { bits<4> low = !and(w, 15); }
def a : Base<1>; def b : Base<20>; def c : Derived<3>; def op;
"""
# In a form, {type} is an expression of that type, and {@type} one that may use `@`.
_LEAVES = {
    "int": ["0", "1", "2", "-3", "7", "0x7FFFFFFFFFFFFFFF", "true"],
    "bit": ["!eq(1, 1)", "!lt(1, 0)"],
    "nibble": ["0b0000", "0b1010", "0b0111"],
    "string": ['""', '"a"', '"b c"', '"aBa"', "[{x}]", '"é"'],
    "ints": ["[1, 2, 3]", "[]<int>", "[0]", "[4, 4, -1]"],
    "strings": ['["a", "b"]', "[]<string>", '["c"]'],
    "Base": ["a", "b"],
    "bases": ["[a, b]", "[]<Base>", "[b, c, a]"],
    "dag": ["(op)", '(op 1:$x, "s")', "(op a, $y)"],
}
_ANY_TYPE = [
    "!if({bit}, {T}, {T})",
    "!if({int}, {T}, {T})",
    "!cond({bit}: {T}, {int}: {T}, true: {T})",
]
_FORMS = {
    "int": [
        *(f"!{name}({{int}}, {{int}})" for name in ("add", "sub", "mul", "xor", "or")),
        *(f"!{name}({{int}}, !and({{int}}, 63))" for name in ("shl", "sra", "srl")),
        *(f"!size({{{type}}})" for type in ("ints", "string", "dag", "bases")),
        "!div({int}, !or({int}, 1))",
        "!add({bit}, {nibble}, {int})",
        "!logtwo(!add(!and({int}, 255), 1))",
        "!not({int})",
        "!empty({strings})",
        "!find({string}, {string})",
        "!head(!listconcat([0, 5], {ints})[1...1])",
        "!foldl(0, {ints}, @s, @, !add(@s, {@int}))",
        "{Base}.weight",
        "!isa<Derived>({Base})",
        "!exists<Base>({string})",
        "!initialized({int})",
        "!cast<int>({nibble})",
        "!getdagarg<int>(!con((op {int}), {dag}), 0)",
    ],
    "bit": [
        *(
            f"!{name}({{int}}, {{int}})"
            for name in ("eq", "ne", "lt", "le", "gt", "ge")
        ),
        "!eq({Base}, {Base})",
        "!lt({string}, {string})",
        "!ne({nibble}, {int})",
        '!match({string}, "^[a-c]+.?$")',
    ],
    "nibble": [
        "!cast<bits<4>>(!and({int}, 15))",
        "!cast<bits<4>>({{bit}, 1, {nibble}{2-1}})",
        "!cast<bits<4>>({nibble}{0...3})",
        "Derived<{int}>.low",
    ],
    "string": [
        "!strconcat({string}, {string})",
        '!strconcat({string} # "-" # !add({int}, 0), "")',
        "!toupper({string})",
        "!tolower({string})",
        '!subst("a", {string}, {string})',
        '!substr(!strconcat("xy", {string}), !and({int}, 1))',
        "!interleave({ints}, {string})",
        '!interleave({strings}, ",")',
        "!cast<string>({int})",
        "!repr({ints})",
        "{Base}.tag",
    ],
    "ints": [
        "[!add({int}, 0), {int}]",
        "!listconcat({ints}, {ints})",
        "!listremove({ints}, {ints})",
        "!listsplat(!add({int}, 0), 2)",
        "!range(!and({int}, 3))",
        "!range({strings})",
        "!tail(!listconcat([1], {ints}))",
        "!foreach(@, {ints}, !add({@int}, 0))",
        "!foreach(@, {bases}, !add({@Base}.weight, 0))",
        "!filter(@, {ints}, !gt({@int}, 1))",
        "!listflatten([{ints}, {ints}])",
        "{Base}.parts",
    ],
    "strings": [
        "[{string}, {string}]",
        "!foreach(@, {ints}, !cast<string>({@int}))",
        "!filter(@, {strings}, !size({@string}))",
    ],
    "Base": [
        "Base<{int}>",
        '!cast<Base>(!if({bit}, "a", "b"))',
        "!subst(a, b, {Base})",
    ],
    "bases": [
        "[{Base}, c]",
        "!listconcat({bases}, {bases})",
        "!listremove({bases}, [a])",
    ],
    "dag": [
        "(op {int}:$n, {Base}, {dag})",
        "(op:$top {string}, {ints}, {nibble})",
        "!con({dag}, {dag})",
        '!dag(op, [{string}], ["k"])',
        "!setdagarg(!con((op 1), {dag}), 0, {string})",
        '!setdagname(!con((op 1), {dag}), 0, "z")',
        '!setdagopname({dag}, "w")',
    ],
}
_SPELLING = {
    "nibble": "bits<4>",
    "ints": "list<int>",
    "strings": "list<string>",
    "bases": "list<Base>",
}


class _Generator:
    def __init__(self, seed):
        self._random = random.Random(seed)
        self._count = 0
        self._classes = []
        self._multiclasses = []

    def _fresh(self, prefix):
        self._count += 1
        return f"{prefix}{self._count}"

    def _some(self, most):
        return range(self._random.randint(0, most))

    def _type(self):
        return self._random.choice(list(_LEAVES))

    def expression(self, type, scope, depth=2):
        choose = self._random.choice
        names = [name for name, other in scope.items() if other == type]
        if depth == 0 or self._random.random() < 0.25:
            return choose(
                names if names and self._random.random() < 0.8 else _LEAVES[type]
            )
        variable = self._fresh("v")

        def fill(hole):
            wanted = type if hole[2] == "T" else hole[2]
            inner = scope | {variable: wanted} if hole[1] else scope
            return self.expression(wanted, inner, depth - 1)

        form = choose(_FORMS[type] + _ANY_TYPE)
        return re.sub(r"\{(@?)([A-Za-z]+)\}", fill, form).replace("@", variable)

    def _parameters(self):
        parameters, written, has_defaults = {}, [], False
        for _ in self._some(3):
            name, type = self._fresh("p"), self._type()
            has_defaults = has_defaults or self._random.random() < 0.3
            default = f" = {self.expression(type, parameters, 1)}" * has_defaults
            written.append(f"{_SPELLING.get(type, type)} {name}{default}")
            parameters[name] = type
        required = sum(" = " not in one for one in written)
        return parameters, required, f"<{', '.join(written)}>" * bool(written)

    def _reference(self, name, parameters, required, scope):
        count = self._random.randint(required, len(parameters))
        positional = self._random.randint(0, count + 2)
        arguments = [
            f"{parameter} = " * (index >= positional) + self.expression(type, scope, 1)
            for index, (parameter, type) in enumerate(list(parameters.items())[:count])
        ]
        return f"{name}<{', '.join(arguments)}>"

    def _record(self, scope):
        """The parent and body of a class or def, and its fields."""
        text, fields = "", {}
        if self._classes and self._random.random() < 0.8:
            *template, fields = self._random.choice(self._classes)
            text, fields = f" : {self._reference(*template, scope)}", dict(fields)
        items = [self._let(fields, scope) for _ in self._some(2) if fields]
        for _ in self._some(3):
            name, type = self._fresh("f"), self._type()
            is_unset = type == "nibble" and self._random.random() < 0.15
            value = "?" if is_unset else self.expression(type, scope | fields)
            items.append(f"{_SPELLING.get(type, type)} {name} = {value};")
            fields[name] = type
        return f"{text} {{\n  " + "\n  ".join(items) + "\n}\n", fields

    def _let(self, fields, scope):
        # A field reads only earlier ones, so there are no cycles.
        index = self._random.randrange(len(fields))
        name, type = list(fields.items())[index]
        scope = scope | dict(list(fields.items())[:index])
        if type == "nibble" and self._random.random() < 0.5:
            return f"let {name}{{2}} = {self.expression('bit', scope)};"
        return f"let {name} = {self.expression(type, scope)};"

    def _statement(self, scope, suffix, depth):
        kind = self._random.choice(["def", "def", "defm", "foreach", "if", "defvar"])
        if kind == "defm" and self._multiclasses:
            reference = self._reference(*self._random.choice(self._multiclasses), scope)
            return f"defm {self._fresh('D')}{suffix} : {reference};\n"
        if kind == "foreach" and depth:
            name, items = self._fresh("i"), self.expression("ints", scope, 1)
            body = self._block(scope | {name: "int"}, f'{suffix}#"_"#{name}', depth - 1)
            return f"foreach {name} = !range({items}) in {body}"
        if kind == "if" and depth:
            then, otherwise = (self._block(scope, suffix, depth - 1) for _ in "ab")
            return f"if {self.expression('bit', scope)} then {then} else {otherwise}"
        if kind == "defvar":
            name, type = self._fresh("w"), self._type()
            value = self.expression(type, scope)
            scope[name] = type
            return f"defvar {name} = {value};\n"
        name = self._fresh("R") + suffix if self._random.random() < 0.85 else ""
        return f"def {name}{self._record(scope)[0]}"

    def _block(self, scope, suffix, depth):
        scope = dict(scope)
        count = self._random.randint(1, 3)
        return f"{{\n{''.join(self._statement(scope, suffix, depth) for _ in range(count))}}}\n"

    def program(self):
        text = _PRELUDE
        for _ in range(3):
            name, (parameters, required, header) = self._fresh("C"), self._parameters()
            body, fields = self._record(parameters)
            text += f"class {name}{header}{body}"
            self._classes.append((name, parameters, required, fields))
        for _ in range(2):
            name, (parameters, required, header) = self._fresh("M"), self._parameters()
            text += f"multiclass {name}{header} {self._block(parameters, '', 1)}"
            self._multiclasses.append((name, parameters, required))
        scope = {}
        return text + "".join(self._statement(scope, "", 2) for _ in range(5))


def random_program(seed):
    return _Generator(seed).program()
