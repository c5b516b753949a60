"""Reading and writing files.

To follow a file that comes in, start at `reading`. It wraps the file in a `source.Source`, asks
`registry` which format has the strongest evidence, and calls that format's reader. The formats are
in `cldf`, `lingpy`, `layouts`, `lexicons` and `asjp`, and what they share is in `tables`.

Formats that are only written are in `results`. Every writer goes through `_util.outputs`.
"""
