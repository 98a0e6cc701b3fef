"""Exit statuses. A command returns one, or None for DONE."""


class Status:
    DONE = 0
    NO = 1
    """A hand is unsolvable, an answer is wrong, or faults were found."""
    ERROR = 2
    UNDECIDED = 3
    INTERRUPTED = 130
    CLOSED_PIPE = 141
