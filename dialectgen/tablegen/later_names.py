"""Keeps a stored file working when a shipped file that it includes gains one of its names.

TableGen has one namespace. So where a user's file defines a name that came later than the
first release, the shipped files are read as if they had spelt it with `SET_ASIDE` at its end.
"""

import os
import re
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from itertools import pairwise

from dialectgen.diagnostics import Diagnostic, Source
from dialectgen.tablegen.files import SHIPPED_DEFS
from dialectgen.tablegen.syntax.tree import Token

SET_ASIDE = "OfDialectgen"

# Defs, classes and variables, and the fields that released classes have gained.
_LIST = """
    AddVectorOp AlongColumns AlongRows ArithmeticFenceOp ArmFacts ArmFactsTable ArmNeeds
    ArmNeedsColumns ArmSigns Axis BatchedGemmOp Conv2DOp Deinterleave4Op EpilogueAddOp
    EpilogueApplyOp EpilogueClampOp EpilogueConvertOp EpilogueMultiplyOp EpilogueOp
    EpilogueRequantizeOp EpilogueStep EpilogueStepOp EpilogueType ExBytes ExGemm
    FClampSingleX2Op FClampSingleX4Op FirstLanesCounter FrintnX2Op FrintnX4Op GemmAttributes
    GemmOp GemmOperands LayerAbbreviations LayerFactor LayerOp LinearOp Llvm LowerMeanings
    MaximumOp MaxnumOp MinimumOp MinnumOp MultiClamp MultiClampOp MultiFClampOp MultiRoundEvenOp
    MultiSClampOp NibbleWeights OtherArmIntrinsics OtherArmIntrinsicsTable OtherSmeIntrinsics
    OtherSveIntrinsics PackWeightsOp PrefetchOp ProductEffects RecordTable ReduceAddOp
    ReduceFaddOp SClampSingleX2Op SClampSingleX4Op SliceGroupAccess Sme2Op SmeIntrinsicFacts
    SmeOpFacts SveIntrinsicFacts TableLoadOp TableLookUpOp VectorGroupAccess WeightAttributes
    WeightChecks WeightFormat WeightFormatFor WeightsSizeOp WholeWeights ZaDot ZaDotOp ZaFdotOp
    ZaSdotOp ZaSudotOp ZaUdotOp ZaUsdotOp
    groupSize isVertical laneBytes needsSme2 needsStreaming needsZa needsZt0 operation sharesRhs
    subtracts unsignedLhs unsignedRhs widening
"""
LATER_NAMES = frozenset(_LIST.split())

# The model reads these by name, so llvm-dialects' prelude leaves them out instead.
HIDING_MACROS = {
    name: f"DIALECTGEN_WITHOUT_{macro}"
    for macro, *others in (
        ("AllocKind",),
        ("AllocSize",),
        ("llvmTypeNameOverride",),
        ("representation", "repr_struct", "repr_targetext"),
    )
    for name in (macro, *others)
}

# What stands before a name that is being defined, apart from a class that is its type.
_DEFINING = frozenset(
    {"def", "defm", "class", "multiclass", "defvar", "deftype", "foreach"}
    | {"bit", "int", "string", "code", "dag", ">"}
)


def is_shipped(source: Source) -> bool:
    return _is_shipped(os.path.realpath(source.path))


@lru_cache(256)
def _is_shipped(path: str) -> bool:
    return path.startswith(os.path.realpath(SHIPPED_DEFS) + os.sep)


def named_in(diagnostics: Iterable[Diagnostic]) -> set[str]:
    """The later names that the messages quote."""
    quoted = {name for d in diagnostics for name in re.findall(r"'(\w+)'", d.message)}
    return quoted & {*LATER_NAMES, *HIDING_MACROS}


def hiding_macros(names: Collection[str]) -> list[str]:
    return [macro for name, macro in HIDING_MACROS.items() if name in names]


def defined_by_user(tokens: Sequence[Token]) -> set[str]:
    """The later names that a file which is not shipped visibly defines."""
    return {
        token.text
        for before, token in pairwise(tokens)
        if token.text in LATER_NAMES
        and (before.text in _DEFINING or before.type == "ID")
        and not is_shipped(token.source)
    }


def set_aside(tokens: Iterable[Token], names: Collection[str]) -> None:
    """A table names its class in a string, and its fields after a `$`."""
    spellings = {
        form.format(name): form.format(name + SET_ASIDE)
        for name in names
        for form in ("{}", "${}", '"{}"')
    }
    for token in tokens if names else ():
        if token.text in spellings and is_shipped(token.source):
            token.text = spellings[token.text]
