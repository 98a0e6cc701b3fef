"""Grades answers exactly.

`replies` finds the model's own text, and `notation` undoes its typesetting. `tokens` cuts it up,
`prose` tells words from mathematics by the table in `language`, and `statements` gathers formulas.
`final` chooses the answer, `working` parses it, `playing` and `taking` tie it to the cards, and
`judge` grades.
"""
