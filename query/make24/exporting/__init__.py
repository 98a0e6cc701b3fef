"""Writes a database's rows to files: request → source → selection → layout → format."""
