"""Whether a call says more than its callee and its operands do.

A declarative pattern speaks only of those, so it leaves any other call alone.
"""

import re
from collections.abc import Iterable

from llvmlite import ir

from dialectgen.ir.core.calls import has_bundles
from dialectgen.runtime.ops.op import Op, spec_of

# Promises and hints. A program without them does all that it did with them.
_DISPENSABLE = re.compile(
    r"(align|alwaysinline|captures|cold|dead_on_return|dead_on_unwind|dereferenceable"
    r"|dereferenceable_or_null|hot|immarg|initializes|inlinehint|memory|minsize"
    r"|mustprogress|noalias|nocallback|nocapture|nocreateundeforpoison|nofpclass|nofree"
    r"|nonnull|norecurse|nosync|noundef|nounwind|optsize|range|readnone|readonly|returned"
    r"|speculatable|willreturn|writable|writeonly)\b"
)
_RETURN_ABI = frozenset({"inreg", "signext", "zeroext"})


def are_plain(*calls: ir.CallInstr) -> bool:
    """False if one has a bundle, a `musttail`, or an attribute that must not be lost."""
    for call in calls:
        if has_bundles(call) or call.tail in ("musttail", "notail"):
            return False
        members = vars(call)
        is_marked = members.get("attributes") or members.get("arg_attributes")
        if (is_marked or call.cconv) and not _adds_nothing(call):
            return False
    return True


def _adds_nothing(call: ir.CallInstr) -> bool:
    callee = call.callee
    assert isinstance(callee, ir.Function)
    traits = spec_of(call).attributes if isinstance(call, Op) else ()
    if _matter(call.attributes, [*callee.attributes, *traits]):
        return False
    returned = _RETURN_ABI.intersection((call.cconv or "").split())
    if _matter(returned, callee.return_value.attributes):
        return False
    declared = dict(enumerate(each.attributes for each in callee.args))
    return not any(
        _matter(attributes, declared.get(index, ()))
        for index, attributes in call.arg_attributes.items()
    )


def _matter(attributes: Iterable[str], declared: Iterable[str]) -> bool:
    return not all(map(_DISPENSABLE.match, set(attributes).difference(declared)))
