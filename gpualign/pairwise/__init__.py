"""Calls on pairs of words: alignments, matrices, matrix files and neighbours."""
