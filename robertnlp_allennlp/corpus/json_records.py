"""JSON records in bounded memory, whether they stand one on a line or in an array."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from robertnlp_allennlp.errors import Origin, error_at
from robertnlp_allennlp.files.reading import LONGEST_RECORD, count_lines, too_long

_DECODER = json.JSONDecoder(parse_constant=lambda _: None)  # NaN and Infinity, which are no JSON
_BLANK = re.compile(r"[\s\ufeff]*")


def read_json_records(chunks: Iterable[str], name: str) -> Iterator[tuple[Any, Origin]]:
    """Each value of a file, or each item where the file is an array, with the line it starts on."""
    text = _Text(iter(chunks), name)
    if text.peek() != "[":
        while text.peek():
            yield text.line() or text.value()
        return
    text.skip(1)
    while text.peek() != "]":
        yield text.value()
        if text.peek() == ",":
            text.skip(1)
        elif text.peek() != "]":
            raise error_at(text.origin, "not JSON (expected a comma, or the end of the array)")
    text.skip(1)
    if text.peek():
        raise error_at(text.origin, "not JSON (there is more after the array)")


class _Text:
    """A stream of text, of which only the value at hand is in memory."""

    def __init__(self, chunks: Iterator[str], name: str) -> None:
        self._chunks = chunks
        self._buffer, self._at = "", 0
        self._has_lines = True
        self.origin = Origin(name, 1)

    def skip(self, length: int) -> None:
        lines = count_lines(self._buffer[self._at : self._at + length])
        self.origin = Origin(self.origin.file, (self.origin.line or 0) + lines)
        self._at += length

    def peek(self) -> str:
        """The next character that is no white space, or nothing at the end."""
        while True:
            self.skip(len(_BLANK.match(self._buffer, self._at)[0]))  # type: ignore[index]
            if self._at < len(self._buffer) or not self._read_more():
                return self._buffer[self._at : self._at + 1]

    def line(self) -> tuple[Any, Origin] | None:
        """The quick way for a value that fills a line of what is at hand, or else nothing."""
        import msgspec  # only here, for a quick start on other formats

        if not self._has_lines or (end := self._buffer.find("\n", self._at)) < 0:
            return None
        try:
            value, origin = msgspec.json.decode(self._buffer[self._at : end]), self.origin
        except (msgspec.DecodeError, ValueError, RecursionError):
            self._has_lines = False  # `value` knows the other layouts, and words the errors
            return None
        self.skip(end - self._at)
        return value, origin

    def value(self) -> tuple[Any, Origin]:
        self.peek()
        origin = self.origin
        while True:
            try:
                value, end = _DECODER.raw_decode(self._buffer, self._at)
            except (ValueError, RecursionError) as error:
                # No token spans two lines, so only a fault on the last one may be for want of text.
                rest = self._buffer[getattr(error, "pos", 0) :]
                if isinstance(error, json.JSONDecodeError) and not count_lines(rest.strip()):
                    if len(self._buffer) - self._at > LONGEST_RECORD:
                        raise too_long("record", origin) from None
                    if self._read_more():
                        continue
                raise error_at(origin, f"not JSON ({getattr(error, 'msg', error)})") from None
            self.skip(end - self._at)
            return value, origin

    def _read_more(self) -> bool:
        """Double what is at hand, so that a long value is decoded only a few times."""
        parts = [self._buffer[self._at :]]
        wanted = min(len(parts[0]), LONGEST_RECORD - len(parts[0]))
        for chunk in self._chunks:
            parts.append(chunk)
            if (wanted := wanted - len(chunk)) < 0:
                break
        self._buffer, self._at = "".join(parts), 0
        return len(parts) > 1
