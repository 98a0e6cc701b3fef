"""The solvers of `game`, as loops that Numba compiles when the package is built.

Read them in this order: exact, nodes, forms, hands, tables, backward; then forward and one for a
solution a puzzle, or cores, ranking and every for them all. docs/algorithms.md tells the method.
Kernels allocate nothing: each module's `new_...` function makes the arrays that it works in.
`native` says how their data is declared, `compiler` makes the library, and `engine` calls it.
"""
