"""`robertnlp search`: the matches of a Semgrex pattern."""

import argparse
import logging

from robertnlp_allennlp.commands.extraction import (
    add_extraction_options,
    chosen_format,
    extract_table,
    extracting,
)
from robertnlp_allennlp.corpus.spreadsheets import TABLE_FORMATS
from robertnlp_allennlp.errors import UserError
from robertnlp_allennlp.graphs.json_format import json_line
from robertnlp_allennlp.search import Pattern
from robertnlp_allennlp.search.columns import match_table
from robertnlp_allennlp.search.excerpts import matching_conllu

logger = logging.getLogger(__name__)

_FORMATS = ("tsv", "csv", "jsonl", "conllu")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "pattern",
        metavar="PATTERN",
        help="in Semgrex, such as '{upos:VERB}=verb >nsubj {}=who >obj {}=what'",
    )
    add_extraction_options(parser, _FORMATS)


def run(options: argparse.Namespace) -> int:
    pattern = Pattern(options.pattern)
    for hint in pattern.hints:
        logger.warning("%s", hint)
    format = chosen_format(options, _FORMATS)
    if format in TABLE_FORMATS:
        return extract_table(options, match_table(pattern), format)
    if options.columns:
        raise UserError(f"--columns is for tsv and csv, and the output is {format}")
    with extracting(options) as (source, stream):
        matches = pattern.matches(source)
        if format == "jsonl":
            stream.writelines(json_line(match.to_json()) for match in matches)
        else:
            stream.writelines(matching_conllu(matches))
    return int(bool(source.unparsed))
