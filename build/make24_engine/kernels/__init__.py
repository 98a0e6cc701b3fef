"""The solvers of `game`, as Numba loops over flat arrays. docs/algorithms.md tells the method.

Read it in this order: exact, nodes, forms, hands, tables, backward, forward, classes, one, every.
Kernels allocate nothing. Each module's `new_...` function makes the arrays that it works in.
"""
