"""The command line: parse, call the library, print.

Commands import the library inside their functions, so that `--help` and completion stay quick.
"""

from platformkit.cli.app import main

__all__ = ["main"]
