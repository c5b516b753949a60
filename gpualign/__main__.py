"""Lets `python -m gpualign` run the command line."""

from gpualign.cli import main

if __name__ == "__main__":
    main()
