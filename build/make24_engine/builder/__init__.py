"""Turns a spec into a database: plan it, solve its shards in workers, put the files in place.

The parent process only directs. NumPy, Numba and pyarrow are loaded in the workers alone.
"""
