"""Bit vectors, floats and queries. Nothing outside this folder touches the solver."""
