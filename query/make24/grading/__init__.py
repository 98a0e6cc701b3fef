"""Grades answers exactly.

`replies` finds the model's own text. `notation` undoes its typesetting, and `tokens` cuts it up,
once. `prose` tells the words from the mathematics, by the table in `language`; `lists` finds
bullets; and `statements` gathers the formulas.
`final` chooses the answer, and `judge` grades it: `working` has the game's
parser read it, and `playing` ties its numbers to the cards.
"""
