"""Reading text files, which may be compressed, in bounded memory."""

import codecs
import io
import json
import re
import sys
from collections.abc import Iterable, Iterator

from xopen import xopen

from robertnlp_allennlp.errors import Origin, UserError, error_at
from robertnlp_allennlp.files.paths import STANDARD_STREAM, StrPath, display_name

CHUNK_SIZE = 1 << 16
LONGEST_RECORD = 1 << 24  # characters in a line, a table's row, a JSON record or a given sentence
_UNDECODABLE = re.compile("[\udc80-\udcff]|\0[^\0]\0[^\0]\0")  # or UTF-16, without its mark
_MARKED = ("utf-8-sig", "utf-16", "utf-32")
# Files that people take for text, by the place and the bytes that tell them.
_NOT_TEXT = {
    "a PDF": (0, b"%PDF-"),
    "an RTF document": (0, b"{\\rtf"),
    "a zip archive or an Office document": (0, b"PK\x03\x04"),
    "an Office document": (0, b"\xd0\xcf\x11\xe0"),
    "a Parquet table": (0, b"PAR1\x15"),
    "an SQLite database": (0, b"SQLite format 3\0"),
    "a tar archive": (256, b"\0ustar"),
}


def read_chunks(path: StrPath, *, encoding: str | None = None) -> Iterator[str]:
    """The text of a file, or of standard input for `-`, with its line ends as they are.

    A byte order mark decides the encoding and is dropped. Without one, it is `encoding` or UTF-8.
    No chunk ends between the two characters of a CRLF.
    """
    name, line, held = display_name(path), 1, ""
    if path == STANDARD_STREAM and sys.stdin is None:
        raise UserError("standard input is closed; name a file")
    try:
        with xopen(path, "rb", threads=0) as stream:
            data = stream.read(CHUNK_SIZE)
            _refuse_other_files(data, name)
            marked = json.detect_encoding(data)
            encoding = marked if marked in _MARKED else encoding or "utf-8"
            decoder = codecs.getincrementaldecoder(encoding)("surrogateescape")
            while True:
                text = held + decoder.decode(data, final=not data)
                if _may_be_undecodable(text) and (fault := _UNDECODABLE.search(text)):
                    line += count_lines(text[: fault.start()])
                    raise UnicodeError
                text, held = (text[:-1], "\r") if data and text.endswith("\r") else (text, "")
                if text:
                    yield text
                if not data:
                    return
                line, data = line + count_lines(text), stream.read(CHUNK_SIZE)
    except (UserError, MemoryError):
        raise
    except UnicodeError:
        expected = (encoding or "").upper().removesuffix("-SIG")
        cause = f"not {expected} text; save the file as UTF-8, or give `parse` its --encoding"
        raise error_at(Origin(name, line), cause) from None
    except OSError as error:
        raise UserError(f"{name}: {error.strerror or error}") from None
    except Exception as error:  # each library that xopen may choose has its own error class
        raise error_at(Origin(name, line), f"can't decompress the file ({error})") from None


def _may_be_undecodable(text: str) -> bool:
    """A first look, which is many times faster than the search for the fault's place."""
    try:
        return b"\0" in text.encode()
    except UnicodeEncodeError:
        return True


def _refuse_other_files(start: bytes, name: str) -> None:
    for kind, (place, signature) in _NOT_TEXT.items():
        if start.startswith(signature, place):
            raise UserError(f"{name}: is {kind}, not a text file; extract its text first")


def count_lines(text: str) -> int:
    """How many lines end in `text`."""
    return text.count("\n") + (text.count("\r") - text.count("\r\n") if "\r" in text else 0)


def split_lines(chunks: Iterable[str], name: str) -> Iterator[tuple[int, str]]:
    """Numbered lines, in which every line end reads as `\\n`.

    A byte order mark is dropped from any line, since joined files have several.
    """
    begun: list[str] = []
    number, size = 1, 0
    for chunk in chunks:
        for line in io.StringIO(chunk, newline=None):
            if begun or line[-1] != "\n":
                begun.append(line)
                if (size := size + len(line)) > LONGEST_RECORD:
                    raise too_long("line", Origin(name, number))
                if line[-1] != "\n":
                    continue
                line, begun, size = "".join(begun), [], 0
            yield number, line.removeprefix("\ufeff")
            number += 1
    if begun:
        yield number, "".join(begun).removeprefix("\ufeff")


def read_lines(path: StrPath) -> Iterator[tuple[int, str]]:
    """The numbered lines of a file, or of standard input for `-`."""
    return split_lines(read_chunks(path), display_name(path))


def too_long(what: str, origin: Origin) -> UserError:
    return error_at(origin, f"the {what} is over the limit of {LONGEST_RECORD:,} characters")
