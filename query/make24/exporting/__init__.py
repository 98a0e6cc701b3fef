"""Writes rows to files: request → source → routing → selection → layout → format."""
