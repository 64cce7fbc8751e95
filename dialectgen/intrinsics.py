"""All of LLVM's target-independent intrinsics as typed ops, for whoever imports this."""

from dialectgen.dialects._llvm_generic import *
