"""The commands that bring threads in."""
