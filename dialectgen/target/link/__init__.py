"""Start-up code, support routines and a static linker."""
