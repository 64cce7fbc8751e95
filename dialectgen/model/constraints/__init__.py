"""Constraints: their terms and formulas, their order as a plan, their solver and their words."""
