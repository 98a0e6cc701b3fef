"""Grades answers exactly.

A reply passes through these in order: replies, notation, prose, statements, final, judge. The judge
uses parser and playing. `strict` takes the place of all before the judge.
"""
