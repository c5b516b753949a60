"""The back end that needs only NumPy, and is the reference for the others."""
