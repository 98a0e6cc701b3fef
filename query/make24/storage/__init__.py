"""Finding, opening and querying a database."""
