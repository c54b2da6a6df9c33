"""`robertnlp roundtrip`."""

import argparse
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from robertnlp_allennlp.corpus.parsed import read_parsed
from robertnlp_allennlp.decoding.settings import PRESETS
from robertnlp_allennlp.errors import UserError
from robertnlp_allennlp.files.paths import STANDARD_STREAM, display_name
from robertnlp_allennlp.files.writing import open_output, refuse_overwriting
from robertnlp_allennlp.graphs.metadata import with_metadata
from robertnlp_allennlp.graphs.scoring import score
from robertnlp_allennlp.graphs.sentence import Sentence
from robertnlp_allennlp.training.oracle import Cause, Oracle

_LABELS_SHOWN = 10


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("gold", metavar="GOLD", help="CoNLL-U or JSON lines with enhanced graphs")
    parser.add_argument(
        "--train",
        action="append",
        required=True,
        help="the parsed file that labels and markers are learned from; repeatable",
    )
    parser.add_argument("-o", "--output", metavar="OUT", help="also write the graphs as CoNLL-U")
    parser.add_argument(
        "--preset",
        choices=PRESETS,
        default="default",
        help="paper: one root, no empty nodes, and markers from forms alone",
    )
    parser.add_argument(
        "--all", action="store_true", help=f"list over {_LABELS_SHOWN} labels for each cause"
    )


def run(options: argparse.Namespace) -> None:
    inputs = [options.gold, *options.train]
    if inputs.count(STANDARD_STREAM) > 1:
        raise UserError("only one file can be standard input")
    if options.output:
        refuse_overwriting(options.output, inputs)
    gold = _read_graphs(options.gold)
    train = [sentence for path in options.train for sentence in _read_graphs(path)]
    oracle = Oracle(train, paper=options.preset == "paper")
    results = oracle(gold)
    report = "\n".join(_report(oracle, gold, results, None if options.all else _LABELS_SHOWN))
    if options.output:
        with open_output(options.output) as output:
            output.writelines(sentence.to_conllu() for sentence in with_metadata(results))
    if options.output == STANDARD_STREAM:
        print(report, file=sys.stderr)
    else:
        with open_output(None) as output:
            print(report, file=output)


def _read_graphs(path: str) -> list[Sentence]:
    sentences = list(read_parsed(path))
    if not any(sentence.edges for sentence in sentences):
        cause = "its DEPS column is empty" if sentences else "it has no sentences"
        raise UserError(f"{display_name(path)}: no enhanced graphs, since {cause}")
    return sentences


def _report(
    oracle: Oracle, gold: Sequence[Sentence], results: Sequence[Sentence], shown: int | None
) -> Iterator[str]:
    elas = score(gold, results)["ELAS"]
    yield f"ELAS ceiling {elas.f1:.2f} (precision {elas.precision:.2f}, recall {elas.recall:.2f})"
    yield f"{elas.gold - elas.correct} of {elas.gold} gold edges are lost"
    lost: dict[Cause, Counter[str]] = defaultdict(Counter)
    first_seen: dict[tuple[Cause, str], str] = {}
    for sentence, result in zip(gold, results, strict=True):
        place = sentence.sent_id or str(sentence.origin)
        for cause, edge in oracle.losses(sentence, result):
            lost[cause][edge.label] += 1
            first_seen.setdefault((cause, edge.label), f"{place}, word {edge.dependent}")
    for cause, labels in sorted(lost.items(), key=lambda item: -item[1].total()):
        yield f"\n{cause}: {labels.total()}"
        listed = labels.most_common(shown)
        width = max(len(label) for label, _ in listed)
        for label, count in listed:
            yield f"{count:7}  {label:{width}}  first in {first_seen[cause, label]}"
        if rest := labels.total() - sum(count for _, count in listed):
            yield f"{rest:7}  with other labels (see --all)"
