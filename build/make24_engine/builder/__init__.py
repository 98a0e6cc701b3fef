"""Turns a spec into a database: plan it, solve its shards in workers, put the files in place."""
