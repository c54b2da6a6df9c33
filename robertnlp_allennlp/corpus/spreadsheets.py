"""Writing CSV and TSV in which a user's text stays text."""

import csv
import json
import re
from collections.abc import Callable, Iterable
from itertools import chain
from typing import IO, Any

from robertnlp_allennlp.graphs.document import encodable

TABLE_FORMATS = {"csv": ",", "tsv": "\t"}
_FORMULA = r"\s*[=+\-@＝＋－＠]|[\t\r\n]"
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(r?uary|ch|il|e|y|ust|t?(ember)?|ober)"
# Numbers, dates, times and the like, but not the plain numbers that come back as they were.
_CONVERTED = (
    r"(?!(0|[1-9]\d{0,10})\Z)([($€£]*\.?\d[\d.,:/ -]*(e[+-]?\d+|[ap]m)?[%)€]?"
    rf"|(\d+[ /-]?)?{_MONTH}[ ,/-]*\d[\d ,/-]*|\d+[ /-]?{_MONTH}|true|false)\Z"
)
_IS_MISREAD = {
    "csv": re.compile(f"{_FORMULA}|{_CONVERTED}", re.IGNORECASE).match,
    "tsv": re.compile(_FORMULA).match,
}


def write_table(
    stream: IO[str], header: list[str], rows: Iterable[list[Any]], format: str, *, verbatim: bool
) -> None:
    """Unless `verbatim`, an apostrophe goes before text that a spreadsheet would take for more.

    That is a formula in either format, and in CSV a number or a date that would be rewritten too.
    """
    is_misread = None if verbatim else _IS_MISREAD[format]
    writer = csv.writer(_Lines(stream), delimiter=TABLE_FORMATS[format])
    writer.writerows([_cell(value, is_misread) for value in row] for row in chain([header], rows))


class _Lines:
    """Ends each row with LF. The library quotes a CR in a cell only while rows end in CRLF."""

    def __init__(self, stream: IO[str]) -> None:
        self._stream = stream

    def write(self, row: str) -> None:
        self._stream.write(encodable(row[:-2]) + "\n")


def _cell(value: Any, is_misread: Callable[[str], Any] | None) -> Any:
    if isinstance(value, str):
        return f"'{value}" if is_misread and is_misread(value) else value
    return json.dumps(value, ensure_ascii=False) if isinstance(value, dict | list) else value
