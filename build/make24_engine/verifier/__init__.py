"""Checks a database: its bytes, then its shape, then its puzzles.

The compiled `second` method goes through many rows, and the Python solver, as `referee`, through a
sample and all that are in doubt. Neither shares code with the kernels that build.
"""
