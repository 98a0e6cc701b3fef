"""The solvers of `game`, as Numba loops over flat arrays. docs/algorithms.md tells the method.

Read it in this order: exact, nodes, forms, hands, tables, filling, backward; then forward, one
and loose for one solution a puzzle, or cores, ranking and every for them all.
Kernels allocate nothing. Each module's `new_...` function makes the arrays that it works in.
"""
