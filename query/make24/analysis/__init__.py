"""Questions about a whole database."""
