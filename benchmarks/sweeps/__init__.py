"""Long checks of correctness against outside references."""
