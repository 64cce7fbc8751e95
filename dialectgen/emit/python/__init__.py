"""The model as Python modules."""
