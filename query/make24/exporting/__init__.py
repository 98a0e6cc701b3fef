"""Writes rows to files: request → source → routing → selection → layout → format.

`run` takes an export along that way. `generating` and `drawing` make a source with no database.
"""
