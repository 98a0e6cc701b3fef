"""Checks a database: its bytes, then its shape, then its puzzles, solved again in plain Python.

It shares no code with the kernels.
"""
