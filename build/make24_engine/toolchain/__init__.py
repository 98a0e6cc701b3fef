"""Turns the kernels into a library of machine code. It is used only when the package is built."""
