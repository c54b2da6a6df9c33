"""Prints the figures of docs/enhancing.md.

    UD_ROOT=... python benchmarks/enhancing.py TABLE [--test] [NAME...]

`learned` and `universal` score graphs from gold trees, and `speed` times `robertnlp enhance`; they
need release 2.16. `english` and `long` run the built-in model, and need release 2.8.

`learned` fits on train and scores dev, or cross-validates dev in three folds where there is no
train split. With `--test` it scores the test splits, fitted on train or else on dev.
A test split that the release lacks is looked for in `$UD_ROOT/extra/NAME/`.
"""

import argparse
import os
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import numpy as np

from robertnlp_allennlp import Parser, Sentence
from robertnlp_allennlp.corpus.enhancement import choose_graph_maker
from robertnlp_allennlp.enhancing.maker import GraphMaker
from robertnlp_allennlp.graphs.conllu_format import read_conllu
from robertnlp_allennlp.graphs.empty_nodes import collapse
from robertnlp_allennlp.graphs.error_analysis import break_down
from robertnlp_allennlp.graphs.relations import base_relation
from robertnlp_allennlp.graphs.scoring import score

FOLDS = 3
KINDS = ("shared heads", "shared dependents", "control", "relative clauses")
UNSEEN = ("Slovak-SNK", "Czech-FicTree", "Italian-ISDT", "English-GUM", "Tamil-TTB")
LOCAL = {"amod", "aux", "case", "compound", "cop", "det", "fixed", "flat", "nummod"}
LONG_EDGE, LONG_SENTENCE = 20, 300


def find(name: str, split: str) -> Path | None:
    root = Path(os.environ["UD_ROOT"])
    found = [*root.glob(f"UD_{name}/*-{split}.conllu"), *root.glob(f"extra/{name}/*-test.conllu")]
    return next((path for path in found if path.name.endswith(f"-{split}.conllu")), None)


def read(name: str, split: str) -> list[Sentence]:
    """The split's sentences, or none if it is missing or has no graphs."""
    path = find(name, split)
    return list(read_conllu(path)) if path and next(read_conllu(path)).edges else []


def elas(gold: Sequence[Sentence], system: Sequence[Sentence]) -> float:
    return score(gold, system)["ELAS"].f1


def row(*cells: object) -> None:
    texts = (f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in cells)
    print(f"| {' | '.join(texts)} |", flush=True)


def folds(dev: list[Sentence]) -> Iterator[tuple[list[Sentence], list[Sentence]]]:
    for fold in range(FOLDS):
        start, end = (len(dev) * edge // FOLDS for edge in (fold, fold + 1))
        yield dev[:start] + dev[end:], dev[start:end]


def learned(names: Sequence[str], split: str) -> None:
    everything = sorted(path.name[3:] for path in Path(os.environ["UD_ROOT"]).glob("UD_*"))
    others = []
    row("treebank", "fitted on", "seconds to fit", "copying the tree", "ELAS")
    for name in names or everything:
        if not find(name, "test") or not (gold := read(name, split)):
            continue
        source, train = "train", read(name, "train")
        if not train and split == "test":
            source, train = "dev", read(name, "dev")
        system: list[Sentence] = []
        for part, held_out in [(train, gold)] if train else folds(gold):
            start = time.process_time()
            maker = GraphMaker.fit(part)
            seconds = time.process_time() - start
            system += maker(held_out)
        trees = [replace(one, edges=one.tree_edges(), empty_nodes=[]) for one in gold]
        result = elas(gold, system)
        row(name, source if train else "folds", f"{seconds:.1f}", elas(gold, trees), result)
        others += [result] * (name != "English-EWT")
    if others:
        row(f"mean of {len(others)}, without English-EWT", "", "", "", fmean(others))


def universal(names: Sequence[str], split: str) -> None:
    row("treebank", "ELAS")
    for name in names or UNSEEN:
        if gold := read(name, split):
            row(name, elas(gold, list(GraphMaker.universal()(gold))))


def built_in() -> GraphMaker:
    return choose_graph_maker(model="en", style=None, train=None)


def calibration_error(gold: Sequence[Sentence], system: Sequence[Sentence]) -> float:
    """The mean gap between probability and accuracy over ten bins, weighted by size, in percent."""
    pairs = []
    for answer, sentence in zip(gold, system, strict=True):
        right = collapse(answer)
        pairs += [(edge.probability, edge in right) for edge in collapse(sentence)]
    chances, correct = np.array(pairs, dtype=float).T
    gaps = np.bincount(np.minimum(chances * 10, 9).astype(int), chances - correct)
    return float(100 * np.abs(gaps).sum() / len(pairs))


def english(names: Sequence[str], split: str) -> None:
    gold = read("English-EWT", split)
    parsed = list(Parser.load("en").parse_sentences(gold))
    biaffine = list(Parser.load("en", settings={"graph": "biaffine"}).parse_sentences(gold))
    makers = {
        "built in": built_in(),
        "as the treebank": GraphMaker.fit(read("English-EWT", "train")),
    }
    row("graphs", "gold trees", "the model's trees", *(f"{kind}: recall, F1" for kind in KINDS))
    for name, maker in [("the biaffine's", None), *makers.items()]:
        system = list(maker(parsed)) if maker else biaffine
        kinds = break_down(gold, system).by_enhancement
        cells = (f"{kinds[kind].recall:.1f}, {kinds[kind].f1:.1f}" for kind in KINDS)
        row(name, elas(gold, list(maker(gold))) if maker else "", elas(gold, system), *cells)
    print(f"calibration error of the parser: {calibration_error(gold, parsed):.2f}")
    print(f"of the biaffine: {calibration_error(gold, biaffine):.2f}")
    print(f"from gold trees: {calibration_error(gold, list(built_in()(gold))):.2f}")


def long(names: Sequence[str], split: str) -> None:
    """Sentences are joined into long ones, in which no local relation should reach far."""
    forms = [form for sentence in read("English-EWT", split) for form in sentence.forms()]
    starts = range(0, len(forms) - LONG_SENTENCE, LONG_SENTENCE)
    joined = [Sentence.from_forms(forms[start : start + LONG_SENTENCE]) for start in starts]
    parsed = list(Parser.load("en").parse_sentences(joined))
    graphs = {
        "the tree": [sentence.tree_edges() for sentence in parsed],
        "the parser's own graph": [collapse(sentence) for sentence in parsed],
        "the enhancer's graph": [collapse(sentence) for sentence in built_in()(parsed)],
    }
    row("edges", "local relations", f"over {LONG_EDGE} words long, in percent")
    for name, sentences in graphs.items():
        local = [
            edge for edges in sentences for edge in edges if base_relation(edge.label) in LOCAL
        ]
        far = sum(abs(edge.head - edge.dependent) > LONG_EDGE for edge in local)
        row(name, len(local), 100 * far / len(local))


def speed(names: Sequence[str], split: str) -> None:
    """The whole command, with its start, in CPU time, on a file that is repeated."""
    row("treebank", "words", "words a second", "peak MB")
    for name in names or ("English-EWT", "Czech-CAC", "French-Sequoia"):
        text = find(name, split).read_text("utf-8")
        size = sum(len(sentence.words) for sentence in read_conllu(find(name, split)))
        for repeats in (100_000 // size, 1_000_000 // size):
            with TemporaryDirectory() as folder:
                with (path := Path(folder, "trees.conllu")).open("w", encoding="utf-8") as file:
                    file.writelines([text] * repeats)
                command = [sys.executable, "-m", "robertnlp_allennlp", "enhance", str(path)]
                process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
                _, status, usage = os.wait4(process.pid, 0)
            if status:
                raise SystemExit(f"{name}: the command failed")
            rate = size * repeats / (usage.ru_utime + usage.ru_stime)
            row(name, f"{size * repeats:,}", f"{rate:,.0f}", usage.ru_maxrss // 1024)


def main() -> None:
    tables = {table.__name__: table for table in (learned, universal, english, long, speed)}
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("table", choices=tables)
    parser.add_argument("names", nargs="*", metavar="NAME", help="such as Polish-PDB")
    parser.add_argument("--test", action="store_true", help="score the test splits")
    options = parser.parse_intermixed_args()
    tables[options.table](options.names, "test" if options.test else "dev")


if __name__ == "__main__":
    main()
