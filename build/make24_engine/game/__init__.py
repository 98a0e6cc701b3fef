"""The definition of the game, in plain Python.

Read it in this order: cards, rules, arithmetic, expression, forms, solver, search.
"""
