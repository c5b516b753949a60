"""Encoded words, alignments and word lists."""
