"""Runs the kernels from Python. Only the door, `solve`, uses it.

A `workspace` is one thread's arrays, and an `engine` runs a kernel on some of those. `method` says
which kernels and tables suit some puzzles. The rest are the kinds of job: separate `puzzles`,
columns of them (`rows`), many targets of one hand (`reaching` and `nearest`), and a game's hands
(`decks` and `batches`).
"""
