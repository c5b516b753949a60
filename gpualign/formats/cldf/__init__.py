"""CLDF data sets: their files, the word list and cognate sets in them, and the writer."""
