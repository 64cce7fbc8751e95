"""Folds that follow a chain of instructions. Each takes a whole chain in one step.

One link at a time would move the same uses again and again, in quadratic time.
"""

from collections.abc import Container, Iterator

from llvmlite import ir

from dialectgen.rewrite import ExtractValue, InsertValue, Phi, Rewriter, same_value


def fold_phi(op: Phi, rw: Rewriter) -> None:
    """A phi of one value and itself is that value, which may make another phi so."""
    chain: dict[ir.Instruction, None] = {op: None}
    value = _sole_incoming(op, chain)
    if value is None:
        return
    while isinstance(value, Phi):
        chain[value] = None
        if (outer := _sole_incoming(value, chain)) is None:
            del chain[value]
            break
        value = outer
    for phi in chain:
        rw.replace(phi, value)


def _sole_incoming(phi: Phi, merged: Container[ir.Instruction]) -> ir.Value | None:
    others = (v for v, _ in phi.incomings if not isinstance(v, Phi) or v not in merged)
    first = next(others, None)
    if first is None or not all(same_value(value, first) for value in others):
        return None
    # Only in unreachable code can the one value come from the phi's own block.
    is_own = isinstance(first, ir.Instruction) and first.parent is phi.parent
    return None if is_own else first


def fold_extraction(op: ExtractValue, rw: Rewriter) -> ir.Value | None:
    match op:
        case ExtractValue(InsertValue(_, value, put), got) if list(put) == list(got):
            return value
        case ExtractValue(InsertValue(_, _, put) as last, got) if put[0] != got[0]:
            for reader, source in list(_sources(_first_insertion(last), rw)):
                rw.replace_operand(reader, reader.aggregate, source)
    return None


def _first_insertion(insertion: InsertValue) -> InsertValue:
    while isinstance(insertion.aggregate, InsertValue):
        insertion = insertion.aggregate
    return insertion


def _sources(
    first: InsertValue, rw: Rewriter
) -> Iterator[tuple[ExtractValue, ir.Value]]:
    """Each extraction from `first` or a later insertion, and what last set its member."""
    setters: dict[int, ir.Value] = {}
    # An insertion comes off the stack twice, the second time with the setter it hid.
    pending: list[tuple[InsertValue, ir.Value | None]] = [(first, None)]
    while pending:
        insertion, hidden = pending.pop()
        member = insertion.indices[0]
        if hidden is not None:
            setters[member] = hidden
            continue
        pending.append((insertion, setters.get(member, first.aggregate)))
        setters[member] = insertion
        for user in rw.users(insertion):
            if isinstance(user, InsertValue) and user.aggregate is insertion:
                pending.append((user, None))
            elif isinstance(user, ExtractValue) and user.indices[0] != member:
                yield user, setters.get(user.indices[0], first.aggregate)
