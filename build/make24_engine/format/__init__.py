"""What a database is on disk, defined once for the builder and for readers. Light to import."""
