"""From a module to checked, lowered IR, and on to assembly or an object."""
