"""Errors that a user can mend. Commands print them as one line, without a traceback."""

from typing import NamedTuple


class UserError(ValueError):
    """Bad input, a bad setting or a bad model file."""


class Origin(NamedTuple):
    """A place in an input file."""

    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}, line {self.line}"


def error_at(origin: Origin | None, cause: str) -> UserError:
    return UserError(cause if origin is None else f"{origin}: {cause}")
