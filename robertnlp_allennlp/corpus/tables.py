"""CSV and TSV, as spreadsheets and scripts save them."""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Iterator
from itertools import islice, zip_longest
from typing import Any

from robertnlp_allennlp.errors import Origin, error_at
from robertnlp_allennlp.files.reading import CHUNK_SIZE, LONGEST_RECORD, too_long
from robertnlp_allennlp.parsing.records import RecordFields, missing_field

DELIMITERS = ",;\t|"
_TITLE_LINES = 20  # that may stand above the header
_NO_DELIMITER = "\udfff"  # no text that has been read holds a surrogate
_COLUMN_NAME = re.compile(r"[^\s.!?]{0,60}(?: [^\s.!?]{1,30}){0,2}|[\w.]+")
Lines = Iterator[tuple[int, str]]


def starts_with_header(start: str, fields: RecordFields) -> bool:
    """Whether the first line is no prose, but names columns with the text's among them."""
    line = io.StringIO(start, newline=None).readline()
    if not (header := _header(line, fields)):
        return False
    names, _ = header
    # Prose has a space after its commas.
    return fields.text is not None or (
        len(names) > 1 and ", " not in line and all(map(_COLUMN_NAME.fullmatch, names))
    )


def has_text_column(lines: Lines, fields: RecordFields) -> bool:
    return any(_header(line, fields) for _, line in islice(lines, _TITLE_LINES))


def read_rows(lines: Lines, name: str, fields: RecordFields) -> Iterator[tuple[Any, Origin]]:
    """Each row that is not blank, by the names of its columns.

    The header is the first line that has the text's column, and so it shows the delimiter too.
    """
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_RECORD))
    first = None
    for number, line in islice((each for each in lines if each[1].strip()), _TITLE_LINES):
        first = first or (number, line)
        if header := _header(line, fields):
            break
    else:
        if first is None:
            return
        names = max((_cells(first[1], each) for each in DELIMITERS), key=len)
        raise missing_field(fields.text or "text", "--text-field", names, Origin(name, first[0]))
    names, delimiter = header
    repeated = [column for column, count in Counter(filter(None, names)).items() if count > 1]
    if repeated:
        raise error_at(Origin(name, number), f"two columns are called {repeated[0]!r}")
    for row, origin in _rows(lines, name, delimiter):
        if any(cell.strip() for cell in row[len(names) :]):
            cause = f"the row has {len(row)} cells and the header {len(names)}; is a quote missing?"
            raise error_at(origin, cause)
        if any(cell.strip() for cell in row):
            cells = enumerate(zip_longest(names, row[: len(names)], fillvalue=""), 1)
            yield {key or f"column {at}": cell for at, (key, cell) in cells if key or cell}, origin


def _cells(line: str, delimiter: str) -> list[str]:
    reader = csv.reader([line[:CHUNK_SIZE]], delimiter=delimiter, skipinitialspace=True)
    return [cell.strip() for cell in next(reader, [])]


def _header(line: str, fields: RecordFields) -> tuple[list[str], str] | None:
    """The columns' names and the delimiter, if the line has the text's column."""
    readings = ((_cells(line, delimiter), delimiter) for delimiter in DELIMITERS)
    found = [(names, delimiter) for names, delimiter in readings if fields.text_key(names)]
    if not found:
        return None
    names, delimiter = max(found, key=lambda reading: len(reading[0]))
    return names, delimiter if len(names) > 1 else _NO_DELIMITER


def _rows(lines: Lines, name: str, delimiter: str) -> Iterator[tuple[list[str], Origin]]:
    """Scripts write TSV without quoting, so there a quote that encloses no cell is just text."""
    taken: list[tuple[int, str]] = []
    again: deque[tuple[int, str]] = deque()

    def feed() -> Iterator[str]:
        size = 0
        while numbered := (again.popleft() if again else next(lines, None)):
            size = len(numbered[1]) + (size if taken else 0)
            taken.append(numbered)
            if size > LONGEST_RECORD:
                raise too_long("row", Origin(name, taken[0][0]))
            yield numbered[1]

    def new_reader() -> Iterator[list[str]]:
        return csv.reader(
            feed(), delimiter=delimiter, strict=True, skipinitialspace=delimiter in ",;"
        )

    reader = new_reader()
    while True:
        taken.clear()
        try:
            row = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            if delimiter not in ("\t", _NO_DELIMITER):
                cause = f"a quote is not closed, or has text after it ({error})"
                raise error_at(Origin(name, taken[0][0]), cause) from None
            row, reader = taken[0][1].removesuffix("\n").split(delimiter), new_reader()
            again.extendleft(reversed(taken[1:]))
        yield row, Origin(name, taken[0][0])
