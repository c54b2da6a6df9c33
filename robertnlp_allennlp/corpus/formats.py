"""Which format a file has: by its name, or else by how it starts."""

import re
from collections.abc import Sequence

from robertnlp_allennlp.corpus.tables import starts_with_header
from robertnlp_allennlp.errors import UserError
from robertnlp_allennlp.files.paths import StrPath, display_name, uncompressed_name
from robertnlp_allennlp.parsing.records import RecordFields

FORMATS = ("text", "lines", "words", "jsonl", "json", "csv", "tsv", "markdown", "conllu")
OUTPUT_FORMATS = ("conllu", "jsonl")
BY_SUFFIX = {
    ".txt": "text",
    ".lines": "lines",
    ".words": "words",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "json",
    ".csv": "csv",
    ".tsv": "tsv",
    ".md": "markdown",
    ".markdown": "markdown",
    ".conllu": "conllu",
    ".conllup": "conllu",
    ".conll": "conllu",
    ".conllx": "conllu",
}
_CONLLU = re.compile(
    r"# global\.columns\b|(#[^\r\n]*[\r\n]\s*)*+[01](-\d+|\.\d+)?(\t[^\t\r\n]*){9}"
)
_JSON = re.compile(r'(\[\s*)?\{\s*"[^"\r\n]*"\s*:')
_MARKUP = re.compile(r"(?i)<(!doctype\s|html[\s>]|\?xml\s)")


def format_of(path: StrPath) -> str | None:
    return BY_SUFFIX.get(uncompressed_name(path).suffix.lower())


def output_format(path: StrPath | None, choices: Sequence[str] = OUTPUT_FORMATS) -> str:
    """The choice that an output's name asks for, or else the first one."""
    named = format_of(path) if path else None
    named = "jsonl" if named == "json" else named
    return named if named in choices else choices[0]


def detect_format(path: StrPath, start: str, fields: RecordFields) -> str:
    """The format that the name says. Where that is text or unknown, `start` may show another."""
    if (named := format_of(path)) not in (None, "text"):
        return str(named)
    start = start.lstrip()
    if _CONLLU.match(start):
        return "conllu"
    if _JSON.match(start):
        return "json"
    if _MARKUP.match(start):
        raise UserError(
            f"{display_name(path)}: is HTML or XML; extract its text first, or give"
            " `--input-format text` to parse the markup too"
        )
    return "csv" if starts_with_header(start, fields) else "text"
