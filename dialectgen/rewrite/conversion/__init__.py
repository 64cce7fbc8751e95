"""Giving values other types, with patterns for the ops, and checking what is left.

`conversion.py` runs the steps. `converter.py` is what a user's patterns see of it.
"""
