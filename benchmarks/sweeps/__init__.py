"""Long checks of correctness against outside references. They time nothing."""
