"""The Python that runs the compiled kernels."""
