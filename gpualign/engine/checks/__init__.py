"""Comparing a device's results with NumPy's."""
