"""What can go wrong with a pattern: it is broken, or it runs away."""

from robertnlp_allennlp.errors import UserError


class PatternError(UserError):
    """A pattern that can't be compiled. `column` counts its characters from 1."""

    def __init__(self, column: int, cause: str) -> None:
        super().__init__(column, cause)
        self.column, self.cause = column, cause

    def __str__(self) -> str:
        return f"the pattern, column {self.column}: {self.cause}"


class Runaway(Exception):
    """A search of one sentence has passed a limit, which the message names."""
