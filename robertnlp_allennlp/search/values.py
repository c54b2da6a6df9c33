"""Tests of one string: a plain value, any value, or a regular expression."""

import math
import time
import unicodedata
from collections.abc import Callable
from functools import lru_cache, partial
from operator import eq

import regex

from robertnlp_allennlp.search.errors import PatternError, Runaway

MOST_REPEATS = 100_000  # the product of an expression's counts, since the library unrolls them
_COUNT = regex.compile(r"\{([\d\s]+)[,}]")
_SECONDS_AT_ONCE, _SECONDS_A_VALUE = 0.5, 0.001
_REMEMBERED_VALUES = 1 << 14


class Plain:
    """A value that must be equal, or any value at all if `text` is `None`."""

    def __init__(self, text: str | None) -> None:
        self.text = text
        self.accepts: Callable[[str], bool] = (
            (lambda _: True) if text is None else partial(eq, text)
        )

    def group(self, value: str, number: int) -> str:
        return value


ANYTHING = Plain(None)


class Expression:
    """A regular expression that must match a whole value, within an allowance of CPU time.

    Each new value adds a little to the allowance, so many slow values use it up as one endless
    value does.
    """

    def __init__(self, source: str, column: int) -> None:
        counts = ("".join(digits.split()) or "1" for digits in _COUNT.findall(source))
        if math.prod(max(int(count), 1) for count in counts) > MOST_REPEATS:
            cause = f"the counts of the regular expression multiply to over {MOST_REPEATS:,}"
            raise PatternError(column, cause)
        try:
            self._compiled = regex.compile(unicodedata.normalize("NFC", source))
        except (regex.error, ValueError, KeyError, OverflowError, RecursionError) as error:
            cause = f"the regular expression is broken ({getattr(error, 'msg', error)})"
            raise PatternError(column + 1 + (getattr(error, "pos", 0) or 0), cause) from None
        self.groups = self._compiled.groups
        self._column, self._allowance = column, _SECONDS_AT_ONCE
        self._match = lru_cache(_REMEMBERED_VALUES)(self._timed_match)

    def accepts(self, value: str) -> bool:
        return self._match(value) is not None

    def group(self, value: str, number: int) -> str:
        """What a group holds in a value that is accepted."""
        return (self._match(value) or ())[number]

    def _timed_match(self, value: str) -> tuple[str, ...] | None:
        started = time.thread_time()
        try:
            found = self._compiled.fullmatch(value, timeout=_SECONDS_AT_ONCE, concurrent=False)
            left = self._allowance + _SECONDS_A_VALUE - (time.thread_time() - started)
        except (TimeoutError, MemoryError):
            found, left = None, -1
        self._allowance = left if 0 <= left < _SECONDS_AT_ONCE else _SECONDS_AT_ONCE
        if left < 0:
            raise Runaway(
                f"the regular expression in column {self._column} takes too long on"
                f" {value[:40]!r}; avoid repeating what is itself repeated"
            )
        return found and (found[0], *found.groups(""))


Value = Plain | Expression
