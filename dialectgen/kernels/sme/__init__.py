"""Products in ZA: sources of factors, the microkernel, the sink, and the short paths."""
