"""The ways in which a table lays out words: long, wide, in pairs, or as candidate alignments."""
