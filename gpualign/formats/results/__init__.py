"""Formats that are only written: distances, trees, pages and pictures."""
