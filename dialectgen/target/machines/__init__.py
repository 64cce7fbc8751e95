"""The machines that we compile for, and the choice of one."""
