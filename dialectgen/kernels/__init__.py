"""What the SME and NEON kernels are built from. Nothing here is a pass."""
