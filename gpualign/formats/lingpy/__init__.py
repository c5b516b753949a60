"""LingPy's and EDICTOR's files: word lists, pairs and sets of aligned words."""
