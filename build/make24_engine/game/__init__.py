"""The definition of the game, in plain Python.

Read it in this order: cards, operators, rules, expression, forms, arithmetic, solver, search.
"""
