"""What is legal in a dialect's definition, but probably a mistake."""
