from dialectgen import tablegen
from dialectgen.model.llvm_attributes import KEYWORDS
from tests.support.tools import llvm_include_dir


def test_every_attribute_is_spelt_as_llvm_spells_it():
    records = tablegen.load(llvm_include_dir() / "llvm/IR/Attributes.td")
    spellings = {
        each.name: each.string("AttrString")
        for each in records.derived_from("EnumAttr")
    }
    assert spellings | {"NoCapture": "captures(none)"} == KEYWORDS
