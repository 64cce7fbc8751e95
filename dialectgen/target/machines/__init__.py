"""The machines that we compile for: one object each, with its features, passes and engines."""
