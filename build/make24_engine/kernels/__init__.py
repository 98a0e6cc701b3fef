"""The solvers of `game`, as loops that are compiled before they ship: see docs/algorithms.md.

Read `work` first, for the data. Then exact, powers, nodes, forms, hands, tables, index, sifting and
backward; then forward and one, for one solution a puzzle, or cores, ranking and every, for them
all. Dealing and joining stand apart. They are written with `native`, `toolchain` makes machine code
of them, and `driver` runs it.

Every other kernel takes a `Work`, and assumes that its rules are set, that each array has some
room, and that its numbers are wide if `driver.method` says that they must be. It halts when it is
told to stop or when an array is full, and then leaves that array's `used` past its `room`. Called
again, it does the row in hand over.
"""
