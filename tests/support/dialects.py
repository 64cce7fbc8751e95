"""Dialects made from .td text, for tests."""

import sys
from itertools import count
from types import ModuleType

from dialectgen import tablegen
from dialectgen.emit.python.modules import emit_python
from dialectgen.model.load import build_model

PRELUDE = 'include "dialectgen/Dialect.td"\n'
_numbers = count()


def model_of(text, **options):
    """The model of `text`, which follows the prelude on its first line."""
    source = PRELUDE.rstrip() + " " + text
    return build_model([tablegen.load("test.td", text=source, **options)])


def import_model(model):
    """Each dialect's module, by name, run as part of one new package."""
    package = ModuleType(f"dialects_under_test_{next(_numbers)}")
    sys.modules[package.__name__] = package
    modules = {}
    for file, source in emit_python(model).items():
        name = file.removesuffix(".py")
        module = modules[name] = ModuleType(f"{package.__name__}.{name}")
        module.__package__ = package.__name__
        sys.modules[module.__name__] = module
        setattr(package, name, module)
        exec(compile(source, file, "exec"), vars(module))  # noqa: S102
    return modules


def generate(text, **options):
    """The module of the one dialect that `text` defines."""
    (module,) = import_model(model_of(text, **options)).values()
    return module
