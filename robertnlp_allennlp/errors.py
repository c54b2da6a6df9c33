"""Errors that a user can mend. Commands print them as one line, without a traceback."""

from typing import NamedTuple


class UserError(ValueError):
    """Bad input, a bad setting or a bad model file."""


class LanguageError(UserError):
    """Text in a language that no model at hand covers. `language` is its ISO 639 code."""

    def __init__(self, message: str, language: str | None = None) -> None:
        super().__init__(message)
        self.language = language


class UnparsedWarning(UserWarning):
    """A part of the input was not parsed, though the rest was."""


class Origin(NamedTuple):
    """A place in an input: its file, and its line unless that is unknown."""

    file: str
    line: int | None = None

    def __str__(self) -> str:
        return self.file if self.line is None else f"{self.file}, line {self.line}"


def error_at(origin: Origin | None, cause: str) -> UserError:
    return UserError(cause if origin is None else f"{origin}: {cause}")
