"""The engines that run a compiled module, and calls into it from Python."""
