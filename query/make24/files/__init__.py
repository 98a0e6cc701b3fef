"""Reads puzzles from other people's files, as people and programs save them.

A format's module turns bytes into entries, `columns` says which cells those take, and `cells` reads
the cells. Libraries for Parquet and workbooks are loaded only for such a file.
"""
