"""Knows the game and writes databases. Internal: the public API is the `make24` package."""

__version__ = "1.2.0"
