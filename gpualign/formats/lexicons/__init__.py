"""Files of words that have no languages or concepts."""
