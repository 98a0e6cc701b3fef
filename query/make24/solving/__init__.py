"""One hand, a file of them, all that a hand makes, and audits."""
