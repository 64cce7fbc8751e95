"""LLVM's intrinsic records as a dialect."""
