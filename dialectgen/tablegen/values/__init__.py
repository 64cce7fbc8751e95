"""TableGen's types and values, and the terms that are not values yet."""
