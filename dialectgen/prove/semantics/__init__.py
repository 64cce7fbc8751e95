"""What LLVM IR computes, by its Language Reference, with poison and undefined behaviour.

Whatever is not listed here raises `NotModelledError`; nothing is ignored by default.
"""
