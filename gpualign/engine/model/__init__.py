"""What is computed, whatever computes it: tables, the recurrence, paths, measures and reductions."""
