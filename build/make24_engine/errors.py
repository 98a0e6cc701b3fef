"""Everything that make24 raises on purpose. Each message names the cause and the fix."""


class Make24Error(Exception):
    """The base of make24's errors."""


class InputError(Make24Error, ValueError):
    """A hand, a spec, an option or a user's file makes no sense, or is past a limit."""


class DatabaseError(Make24Error):
    """A database is missing, unfinished, damaged or too new."""


class DatabaseWarning(UserWarning):
    """A database opens, but may hold wrong rows."""


class QueryError(Make24Error):
    """SQL was refused, or asks for what the database does not hold."""


class BuildError(Make24Error):
    """A build could not start or go on. Its finished shards are kept."""


class SelfCheckError(BuildError):
    """A build found a wrong row of its own, so none of its work is kept."""


class TimeLimitError(Make24Error):
    """A search ran out of time, so the answer is not known."""

    def about(self, puzzle: str) -> "TimeLimitError":
        """The same error, saying which of many puzzles it was."""
        return type(self)(f"{puzzle}: {self}")


class MemoryLimitError(TimeLimitError):
    """A search would take more memory than it may, so the answer is not known."""


class MissingExtraError(Make24Error, ImportError):
    """A feature needs packages that are not installed."""

    @classmethod
    def naming(cls, extra: str, feature: str) -> "MissingExtraError":
        return cls(
            f"{feature} needs the {extra} extra (make24[{extra}]). "
            f'In the make24 checkout, run: pip install ".[{extra}]"'
        )
