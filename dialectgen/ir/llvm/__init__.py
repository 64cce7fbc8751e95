"""The child process in which LLVM itself runs, and its messages as diagnostics."""
