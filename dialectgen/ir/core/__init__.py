"""The types, constants, instructions, attributes and globals that llvmlite lacks."""
