"""`robertnlp table`: words or edges as CSV."""

import argparse

from robertnlp_allennlp.commands.extraction import (
    add_extraction_options,
    chosen_format,
    extract_table,
)
from robertnlp_allennlp.corpus.spreadsheets import TABLE_FORMATS
from robertnlp_allennlp.graphs.columns import EDGES, WORDS

_TABLES = {"words": WORDS, "edges": EDGES}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("rows", choices=_TABLES, help="what each row is")
    add_extraction_options(parser, [*TABLE_FORMATS])


def run(options: argparse.Namespace) -> int:
    format = chosen_format(options, [*TABLE_FORMATS])
    return extract_table(options, _TABLES[options.rows], format)
