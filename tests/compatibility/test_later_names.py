"""A stored file may define a name that a prelude gained after it was written."""

import pytest

from tests.support.dialects import generate


@pytest.mark.parametrize(
    "definition",
    [
        "class AllocSize<string unit>;",
        'class AllocKind : LlvmEnumAttributeTrait<"Cold">;',
        'def AllocSize : LlvmEnumAttributeTrait<"Cold">;',
        "deftype AllocKind = int;",
        "def repr_struct;",
        "defvar repr_targetext = 1;",
        'class Mine : DialectType<D, "m"> { string representation = "boxed"; }',
        'class Mine : DialectType<D, "m"> { bit llvmTypeNameOverride = 1; }',
        "class FloatAttr; class ArrayAttr; def AttrF32; def LengthOf;",
    ],
)
def test_it_still_generates(definition):
    module = generate(f"""def D : Dialect {{ let name = "d"; }}
        {definition}
        def Box : DialectType<D, "box"> {{ let typeArguments = (args AttrI32:$n); }}""")
    assert str(module.Box(3)) == 'target("d.box", 3)'
