"""Replaying a compiled kernel's accesses through a simulated cache.

`instrument.py` makes the kernel report them, `simulator.c` is the cache, `replay.py` joins
the two, and `cycles.py` has the hardware's figures.
"""
