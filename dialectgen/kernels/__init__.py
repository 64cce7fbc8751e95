"""What matrix products are built from. Nothing here is a pass.

A `problem` says what to compute, and `blocking` cuts it into blocks. `sme/` and `neon/` each
have the sources, the microkernel and the sink that work on one block.
"""
