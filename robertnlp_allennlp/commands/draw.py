"""`robertnlp draw`."""

import argparse
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

from robertnlp_allennlp.corpus.parsed import read_parsed
from robertnlp_allennlp.drawing.comparison import compare
from robertnlp_allennlp.drawing.diagram import Diagram, diagram_of
from robertnlp_allennlp.drawing.highlighting import highlighted
from robertnlp_allennlp.drawing.page import draw_page
from robertnlp_allennlp.drawing.selection import most_doubtful, with_ids
from robertnlp_allennlp.drawing.svg import diagrams_to_svg
from robertnlp_allennlp.errors import UserError
from robertnlp_allennlp.files.paths import STANDARD_STREAM, display_name, uncompressed_name
from robertnlp_allennlp.files.writing import open_output
from robertnlp_allennlp.search import Pattern

_FORMATS = {".svg": "svg", ".html": "html", ".htm": "html"}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file",
        nargs="?",
        default=STANDARD_STREAM,
        metavar="FILE",
        help="CoNLL-U or the parser's JSON lines (default: stdin)",
    )
    parser.add_argument("-o", "--output", metavar="OUT", help="a .svg or .html (default: stdout)")
    parser.add_argument(
        "--format", choices=["svg", "html"], help="default: by the name of OUT, or else svg"
    )
    parser.add_argument("--gold", help="mark the edges that are wrong or missing against this file")
    parser.add_argument(
        "--only-errors", action="store_true", help="with --gold: leave out correct sentences"
    )
    parser.add_argument("--pattern", help="highlight the matches of a Semgrex pattern")
    parser.add_argument(
        "--only-matches", action="store_true", help="with --pattern: leave out other sentences"
    )
    parser.add_argument(
        "--doubtful-first", action="store_true", help="sort by each sentence's least probable edge"
    )
    parser.add_argument(
        "--probabilities",
        action=argparse.BooleanOptionalAction,
        default=True,
        help="write the probabilities that FILE has after the labels",
    )
    parser.add_argument(
        "--id", action="append", metavar="SENT_ID", help="draw only this sentence; repeatable"
    )
    parser.add_argument("--first", type=int, metavar="N", help="draw at most N sentences")


def run(options: argparse.Namespace) -> None:
    _check(options)
    output_format = options.format or _format_of(options.output)
    pattern = None if options.pattern is None else Pattern(options.pattern)
    diagrams, if_none = _diagrams(options, pattern), _why_none(options)
    with open_output(options.output, inputs=filter(None, (options.file, options.gold))) as output:
        if output_format == "svg":
            output.write(diagrams_to_svg(diagrams, if_none=if_none))
        else:
            title = Path(display_name(options.file)).name
            marks = ["wrong", "missing"] * bool(options.gold) + ["matched"] * bool(pattern)
            output.writelines(draw_page(diagrams, title=title, marks=marks, if_none=if_none))


def _check(options: argparse.Namespace) -> None:
    if options.only_errors and not options.gold:
        raise UserError("--only-errors needs --gold")
    if options.only_matches and options.pattern is None:
        raise UserError("--only-matches needs --pattern")
    if options.gold == options.file == STANDARD_STREAM:
        raise UserError("FILE and --gold can't both be standard input")
    if options.first is not None and options.first < 1:
        raise UserError("--first must be at least 1")


def _diagrams(options: argparse.Namespace, pattern: Pattern | None) -> Iterator[Diagram]:
    """The diagrams to draw, in order. Nothing is read until the first is asked for."""
    name, sentences = display_name(options.file), read_parsed(options.file)
    diagrams: Iterable[Diagram] = map(diagram_of, sentences)
    if options.gold:
        diagrams = compare(read_parsed(options.gold), sentences)
    if options.id:
        diagrams = with_ids(diagrams, options.id, name)
    if options.only_errors:
        diagrams = (diagram for diagram in diagrams if diagram.has_errors)
    if pattern:
        diagrams = (highlighted(diagram, pattern) for diagram in diagrams)
    if options.only_matches:
        diagrams = (diagram for diagram in diagrams if diagram.matches)
    if options.doubtful_first:
        diagrams = most_doubtful(diagrams, options.first, name)
    for diagram in islice(diagrams, options.first):
        yield replace(diagram, shows_probabilities=options.probabilities)


def _why_none(options: argparse.Namespace) -> str:
    wanted = ["an error"] * options.only_errors + ["a match"] * options.only_matches
    return f"No sentence has {' and '.join(wanted)}." if wanted else "There are no sentences."


def _format_of(output: str | None) -> str:
    suffix = uncompressed_name(output or STANDARD_STREAM).suffix.lower()
    if suffix and suffix not in _FORMATS:
        raise UserError(f"{output}: can't write {suffix}; name a .svg or a .html, or give --format")
    return _FORMATS.get(suffix, "svg")
