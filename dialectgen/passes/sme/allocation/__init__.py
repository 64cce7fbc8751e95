"""The tile allocator, which finds each tile value a place in ZA."""
