"""Fitting a scheme to gold alignments."""
