"""What runs inside the child process, and alone may hand input to LLVM.

Of our own code it imports only `workarounds` and `libraries`, so that it starts quickly.
"""
