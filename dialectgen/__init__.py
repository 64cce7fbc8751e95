"""A TableGen dialect generator for Python. The public API is listed in docs/api.md."""
