"""Reads evaluated records into the model, and says what is wrong with them."""
