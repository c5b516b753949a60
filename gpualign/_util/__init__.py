"""What any part of the package may need: ragged arrays, memory checks and text files."""
