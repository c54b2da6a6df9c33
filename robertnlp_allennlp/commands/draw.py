"""`robertnlp draw`."""

import argparse
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from robertnlp_allennlp.drawing.comparison import compare
from robertnlp_allennlp.drawing.diagram import Diagram, diagram_of
from robertnlp_allennlp.drawing.page import draw_page
from robertnlp_allennlp.drawing.selection import with_ids
from robertnlp_allennlp.drawing.svg import diagrams_to_svg
from robertnlp_allennlp.errors import UserError
from robertnlp_allennlp.files.paths import STANDARD_STREAM, display_name, uncompressed_name
from robertnlp_allennlp.files.writing import open_output
from robertnlp_allennlp.graphs.conllu_format import read_conllu

_FORMATS = {".svg": "svg", ".html": "html", ".htm": "html"}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", nargs="?", default=STANDARD_STREAM, metavar="FILE", help="CoNLL-U (default: stdin)"
    )
    parser.add_argument("-o", "--output", metavar="OUT", help="a .svg or .html (default: stdout)")
    parser.add_argument(
        "--format", choices=["svg", "html"], help="default: by the name of OUT, or else svg"
    )
    parser.add_argument("--gold", help="mark the edges that are wrong or missing against this file")
    parser.add_argument(
        "--only-errors", action="store_true", help="with --gold: leave out correct sentences"
    )
    parser.add_argument(
        "--id", action="append", metavar="SENT_ID", help="draw only this sentence; repeatable"
    )
    parser.add_argument("--first", type=int, metavar="N", help="draw at most N sentences")


def run(options: argparse.Namespace) -> None:
    _check(options)
    output_format = options.format or _format_of(options.output)
    diagrams, if_none = _chosen(_diagrams(options), options), _why_none(options)
    with open_output(options.output, inputs=filter(None, (options.file, options.gold))) as output:
        if output_format == "svg":
            output.write(diagrams_to_svg(diagrams, if_none=if_none))
        else:
            title = Path(display_name(options.file)).name
            marks = ["wrong", "missing"] * bool(options.gold)
            output.writelines(draw_page(diagrams, title=title, marks=marks, if_none=if_none))


def _check(options: argparse.Namespace) -> None:
    if options.only_errors and not options.gold:
        raise UserError("--only-errors needs --gold")
    if options.gold == options.file == STANDARD_STREAM:
        raise UserError("FILE and --gold can't both be standard input")
    if options.first is not None and options.first < 1:
        raise UserError("--first must be at least 1")


def _diagrams(options: argparse.Namespace) -> Iterable[Diagram]:
    sentences = read_conllu(options.file)
    if options.gold:
        return compare(read_conllu(options.gold), sentences)
    return map(diagram_of, sentences)


def _chosen(diagrams: Iterable[Diagram], options: argparse.Namespace) -> Iterator[Diagram]:
    if options.id:
        diagrams = with_ids(diagrams, options.id, display_name(options.file))
    if options.only_errors:
        diagrams = (diagram for diagram in diagrams if diagram.has_errors)
    yield from islice(diagrams, options.first)


def _why_none(options: argparse.Namespace) -> str:
    return "No sentence has an error." if options.only_errors else "There are no sentences."


def _format_of(output: str | None) -> str:
    suffix = uncompressed_name(output or STANDARD_STREAM).suffix.lower()
    if suffix and suffix not in _FORMATS:
        raise UserError(f"{output}: can't write {suffix}; name a .svg or a .html, or give --format")
    return _FORMATS.get(suffix, "svg")
