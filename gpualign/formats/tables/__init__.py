"""What every format in a table needs: rows from and to a file, headers, columns and cells."""
