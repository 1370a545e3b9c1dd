"""One module for each program. See case.py."""
