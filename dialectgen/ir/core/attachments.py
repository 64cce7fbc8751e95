"""Attaching metadata so that it is printed, whatever it is attached to."""

from typing import TypeAlias

from llvmlite import ir

from dialectgen.ir.core.instructions import ANNOTATED

Holder: TypeAlias = ir.Module | ir.GlobalValue | ir.Instruction


class AnnotatedFunction(ir.Function):
    """LLVM wants a declaration's metadata after `declare`; llvmlite prints it last."""

    def descr_prototype(self, buf: list[str]) -> None:
        super().descr_prototype(buf)
        if self.is_declaration and (attachments := self._stringify_metadata()):
            rest = buf[-1].rstrip().removeprefix("declare").removesuffix(attachments)
            buf[-1] = f"declare {attachments}{rest}\n"

    def _stringify_metadata(self, leading_comma: bool = False) -> str:
        # llvmlite would put commas between them, as an instruction's have.
        pairs = self.metadata.items()
        return " ".join(f"!{kind} {node.get_reference()}" for kind, node in pairs)


def attached(holder: Holder, kind: str) -> list[ir.Value]:
    """The distinct nodes of that kind. Only a module can have several."""
    if not isinstance(holder, ir.Module):
        return [holder.metadata[kind]] if kind in holder.metadata else []
    named = holder.namedmetadata.get(kind)
    return list({id(node): node for node in named.operands}.values()) if named else []


def attach(holder: Holder, kind: str, node: ir.MDValue) -> None:
    """Makes `node` the holder's only metadata of that kind."""
    detach(holder, kind)
    if isinstance(holder, ir.Module):
        holder.add_named_metadata(kind, node)
        return
    holder.set_metadata(kind, node)
    if type(holder) is ir.Function:
        holder.__class__ = AnnotatedFunction
    elif isinstance(holder, ir.Instruction):
        holder.__class__ = ANNOTATED.get(type(holder), type(holder))


def detach(holder: Holder, kind: str) -> None:
    if isinstance(holder, ir.Module):
        holder.namedmetadata.pop(kind, None)
    else:
        holder.metadata.pop(kind, None)
        holder._clear_string_cache()


def module_of(holder: Holder) -> ir.Module:
    if isinstance(holder, ir.Module):
        return holder
    return holder.module if isinstance(holder, ir.Instruction) else holder.parent
