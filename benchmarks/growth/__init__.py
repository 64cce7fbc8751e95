"""How the cost of every command and pass grows with its input."""
