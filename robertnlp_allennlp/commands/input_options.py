"""The options of every subcommand that reads text in any format."""

import argparse

from robertnlp_allennlp.corpus.formats import FORMATS
from robertnlp_allennlp.corpus.readers import ReadOptions
from robertnlp_allennlp.parsing.records import RecordFields


def add_input_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files", nargs="*", metavar="FILE", help="files or folders (default: stdin)"
    )
    add = parser.add_argument_group("input").add_argument
    add(
        "--input-format",
        choices=FORMATS,
        help="lines is one sentence a line, and words has spaces between its words too"
        " (default: by the file's extension and its start)",
    )
    add("--encoding", help="such as cp1252 (default: UTF-8, or what a byte order mark says)")
    add("--text-field", metavar="NAME", help="a record's text (default: text, in any case)")
    add("--id-field", metavar="NAME", help="a record's id (default: id, in any case)")
    add("--keep-tags", action="store_true", help="keep the input's tags and tree, and fill DEPS")


def read_options(options: argparse.Namespace) -> ReadOptions:
    return ReadOptions(
        format=options.input_format,
        encoding=options.encoding,
        fields=RecordFields(text=options.text_field, id=options.id_field),
        keep_tags=options.keep_tags,
    )
