"""`robertnlp score`: a system's file against a gold file."""

import argparse
import json
import logging
from collections.abc import Iterable, Iterator

from robertnlp_allennlp.corpus.parsed import read_parsed
from robertnlp_allennlp.errors import UserError
from robertnlp_allennlp.files.paths import STANDARD_STREAM, display_name
from robertnlp_allennlp.files.writing import open_output
from robertnlp_allennlp.graphs.alignment import Alignment, align
from robertnlp_allennlp.graphs.error_analysis import Breakdown
from robertnlp_allennlp.graphs.scoring import Counts, score_alignments

logger = logging.getLogger(__name__)

MEASURES = ("precision", "recall", "f1")
TALLIES = ("correct", "gold", "system")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("gold", metavar="GOLD", help="CoNLL-U or JSON lines")
    parser.add_argument("system", metavar="SYSTEM", help="a parse of the same text; - is stdin")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument(
        "--by",
        nargs="?",
        choices=("relation", "enhancement", "both"),
        const="both",
        help="break ELAS down; a bare --by, after the files, shows both tables",
    )


def run(options: argparse.Namespace) -> None:
    if options.gold == options.system == STANDARD_STREAM:
        raise UserError("only one of the two files can be standard input")
    breakdown = Breakdown()
    alignments = align(read_parsed(options.gold), read_parsed(options.system))
    scores = score_alignments(_adding_to(breakdown, alignments) if options.by else alignments)
    if not scores["Sentences"].gold:
        raise UserError(f"{display_name(options.gold)}: there are no sentences to score")
    for path, edges in (options.gold, scores["ELAS"].gold), (options.system, scores["ELAS"].system):
        if not edges:
            logger.warning("%s has no DEPS, so EULAS and ELAS are 0", display_name(path))
    both = {"relation": breakdown.by_relation, "enhancement": breakdown.by_enhancement}
    tables = {name: rows for name, rows in both.items() if options.by in (name, "both")}
    with open_output(None) as output:
        print((_format_json if options.json else _format_text)(scores, tables), file=output)


def _adding_to(breakdown: Breakdown, alignments: Iterable[Alignment]) -> Iterator[Alignment]:
    for alignment in alignments:
        breakdown.add(alignment)
        yield alignment


def _format_json(scores: dict[str, Counts], tables: dict[str, dict[str, Counts]]) -> str:
    def fields(rows: dict[str, Counts], names: tuple[str, ...]) -> dict[str, dict[str, float]]:
        return {row: {name: getattr(rows[row], name) for name in names} for row in rows}

    breakdowns = {f"by_{name}": fields(rows, MEASURES + TALLIES) for name, rows in tables.items()}
    return json.dumps({**fields(scores, MEASURES), **breakdowns}, indent=2)


def _format_text(scores: dict[str, Counts], tables: dict[str, dict[str, Counts]]) -> str:
    titled = {"metric": scores, **tables}
    return "\n\n".join(format_table(title, rows) for title, rows in titled.items())


def format_table(title: str, rows: dict[str, Counts]) -> str:
    """Aligned columns. A row that neither side has an item for gets dashes, not zeros."""
    width = max(map(len, [title, *rows]))
    lines = [[title, *MEASURES, *TALLIES]]
    for name, counts in rows.items():
        present = counts.gold or counts.system
        measures = (f"{getattr(counts, measure):.2f}" if present else "-" for measure in MEASURES)
        lines.append([name, *measures, *(str(getattr(counts, tally)) for tally in TALLIES)])
    return "\n".join(
        name.ljust(width) + "".join(f" {cell:>9}" for cell in cells) for name, *cells in lines
    )
