"""The words that begin LLVM's instructions."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


BINARY = _words(
    "add fadd sub fsub mul fmul udiv sdiv fdiv urem srem frem shl lshr ashr and or xor"
)
CASTS = _words(
    "trunc zext sext fptrunc fpext fptoui fptosi uitofp sitofp ptrtoint ptrtoaddr "
    "inttoptr bitcast addrspacecast"
)
TERMINATORS = _words(
    "ret br switch indirectbr invoke callbr resume catchswitch catchret cleanupret "
    "unreachable"
)
_OTHERS = _words(
    "fneg freeze icmp fcmp phi select call va_arg landingpad catchpad cleanuppad "
    "extractelement insertelement shufflevector extractvalue insertvalue "
    "alloca load store fence cmpxchg atomicrmw getelementptr"
)
OPCODES = BINARY | CASTS | TERMINATORS | _OTHERS

TAIL_MARKERS = _words("tail musttail notail")
FLAGS = _words(
    "nuw nsw exact disjoint nneg samesign inbounds nusw "
    "fast nnan ninf nsz arcp contract afn reassoc"
)
