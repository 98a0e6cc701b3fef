"""The second method: compiled like the kernels, but plain on purpose, and with none of their code.

It has no filters, no shared tables and no standard order. Each hand starts from nothing, every
fraction is kept in lowest terms, and a step is left out only if the rules forbid it.
"""
