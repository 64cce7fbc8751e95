"""What llvmlite lacks."""
