"""Prints the tables of docs/labels.md.

    UD_ROOT=... python benchmarks/relexicalization.py {markers,roundtrip} [--test] [NAME...]

Each treebank is fitted on its train file and scored on its dev file. Without a train file, the
first four fifths of dev are fitted and the rest is scored. `--test` scores the test files instead,
fitted on train or else on all of dev. `roundtrip` needs udtools, one of the test dependencies.
"""

import argparse
import io
import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import NamedTuple

from robertnlp_allennlp.graphs.conllu_format import read_conllu
from robertnlp_allennlp.graphs.empty_nodes import collapse
from robertnlp_allennlp.graphs.sentence import Sentence
from robertnlp_allennlp.labels.relexicalizer import Relexicalizer
from robertnlp_allennlp.labels.scheme import LabelScheme
from robertnlp_allennlp.training.oracle import roundtrip


class Split(NamedTuple):
    name: str
    fitted_on: str
    train: list[Sentence]
    gold: list[Sentence]


def splits(root: Path, names: Sequence[str], *, test: bool) -> Iterator[Split]:
    for path in sorted(root.glob(f"UD_*/*-ud-{'test' if test else 'dev'}.conllu")):
        name = path.parent.name.removeprefix("UD_")
        if names and not any(wanted in name for wanted in names):
            continue
        gold = list(read_conllu(path))
        if not any(sentence.edges for sentence in gold):
            continue
        parts = ["train", "dev"] if test else ["train"]
        sources = [(part, file) for part in parts for file in path.parent.glob(f"*-{part}.conllu")]
        if sources:
            yield Split(name, sources[0][0], list(read_conllu(sources[0][1])), gold)
        elif not test:
            yield four_fifths(name, gold)
    for path in map(Path, names):
        if path.is_file():
            yield four_fifths(path.stem, list(read_conllu(path)))


def four_fifths(name: str, sentences: list[Sentence]) -> Split:
    cut = len(sentences) * 4 // 5
    return Split(name, "4/5", sentences[:cut], sentences[cut:])


def marker_row(split: Split) -> list[float]:
    """The number of gold edges with a marker, and the share of them that each system restores."""
    scheme = LabelScheme.learn(split.train)
    marked = [
        (edge, edge.label)
        for sentence in split.gold
        for edge in sentence.edges
        if scheme.delexicalize(edge.label) != edge.label
    ]
    if not marked:
        return []
    forms, lemmas = (Relexicalizer.fit(split.train, scheme, lemmas=use) for use in (False, True))
    row: list[float] = [len(marked)]
    for relexicalizer, transducer in [(forms, False), (forms, True), (lemmas, True)]:
        for edge, label in marked:
            edge.label = scheme.delexicalize(label)
        relexicalizer(split.gold, transducer=transducer)
        row.append(100 * fmean(edge.label == label for edge, label in marked))
    return row


def roundtrip_row(split: Split) -> list[float]:
    """The number of gold edges, and the round trip's ELAS with the paper's preset and without."""
    row: list[float] = [sum(len(collapse(sentence)) for sentence in split.gold)]
    for paper in (True, False):
        system = roundtrip(split.gold, split.train, paper=paper)
        check_validity(system)
        row.append(udeval_elas(split.gold, system))
    return row


def udeval_elas(gold: Sequence[Sentence], system: Sequence[Sentence]) -> float:
    from udtools import udeval

    def collapsed(sentences: Sequence[Sentence]) -> object:
        flat = (replace(each, edges=collapse(each), empty_nodes=[]) for each in sentences)
        text = io.StringIO("".join(sentence.to_conllu() for sentence in flat))
        return udeval.load_conllu(text, "collapsed", {})

    return 100 * udeval.evaluate(collapsed(gold), collapsed(system))["ELAS"].f1


def check_validity(sentences: Sequence[Sentence]) -> None:
    from udtools import Validator

    report = io.StringIO()
    with TemporaryDirectory() as folder:
        path = Path(folder, "system.conllu")
        path.write_text("".join(sentence.to_conllu() for sentence in sentences), encoding="utf-8")
        if not Validator(lang="ud", level=2, output=report).validate_files([str(path)]).passed():
            raise SystemExit(report.getvalue())


TABLES = {
    "markers": (marker_row, ["edges with a marker", "rules", "hybrid", "hybrid with lemmas"]),
    "roundtrip": (roundtrip_row, ["edges", "`paper` preset", "default"]),
}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("table", choices=TABLES)
    parser.add_argument(
        "names", nargs="*", metavar="NAME", help="part of a treebank's name, or a CoNLL-U file"
    )
    parser.add_argument("--test", action="store_true", help="score the test files")
    options = parser.parse_intermixed_args()
    if "UD_ROOT" not in os.environ:
        parser.error("set UD_ROOT to the folder of a UD release")
    make_row, columns = TABLES[options.table]
    print(f"| treebank | fitted on | {' | '.join(columns)} |\n|---|---|{'--:|' * len(columns)}")
    rows = []
    for split in splits(Path(os.environ["UD_ROOT"]), options.names, test=options.test):
        if row := make_row(split):
            rows.append(row[1:])
            scores = " | ".join(f"{value:.2f}" for value in row[1:])
            print(f"| {split.name} | {split.fitted_on} | {row[0]:,} | {scores} |", flush=True)
    means = " | ".join(f"{fmean(column):.2f}" for column in zip(*rows, strict=True))
    print(f"| mean | | | {means} |")


if __name__ == "__main__":
    main()
