"""A syntax tree to records: statements, classes, loops and multiclasses."""
