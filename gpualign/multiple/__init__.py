"""Multiple alignment (List 2012), of many sets of words at once."""
