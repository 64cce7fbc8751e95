"""A dialect model to Python, Markdown or JSON. Nothing here is public."""
