"""The solvers of `game`, as loops that are compiled before they ship: see docs/algorithms.md.

Read `work` first, for the data. Then exact, powers, nodes, forms, hands, tables, index, sifting and
backward; then forward and one, for one solution a puzzle, or cores, ranking and every, for them
all. `native`, `lowering` and `compiler` make machine code of these, and `driver` runs it.
"""
