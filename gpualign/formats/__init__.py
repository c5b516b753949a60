"""One module for each file format, and `reading`, which finds the right one."""
