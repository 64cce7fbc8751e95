"""The language server. Only `server`, `publishing`, `positions` and `symbols` know the protocol.

Names are followed through each file's tokens, which is quick and survives mistakes.
Evaluation gives the diagnostics, and the names and values that a file computes.
"""
