"""The rows that time the built-in model through each interface, and beside its alternatives."""

import re
import shutil
from functools import partial
from pathlib import Path

from benchmarks.bench import ROBERTNLP, Bench, Skipped
from benchmarks.figures import Figures
from benchmarks.row import Comparison, Row


def _input(bench: Bench, name: str) -> Path:
    if not (path := bench.inputs / name).exists():
        raise Skipped("UD_ROOT has no train split of English-GUM")
    return path


def call(bench: Bench, *, job: str, source: str = "prose.txt") -> Figures:
    return bench.job(f"interfaces.{job}", source=_input(bench, source), model=bench.small)


def released(bench: Bench) -> Figures:
    checkout, source = bench.release, _input(bench, "prose.txt")
    return bench.job("interfaces.one_core", source=source, model="en", checkout=checkout)


def spacy_model(bench: Bench) -> Figures:
    if not (model := bench.settings.spacy):
        raise Skipped("give --spacy, with the name or the folder of en_core_web_sm")
    return bench.job("interfaces.spacy_model", source=_input(bench, "prose.txt"), model=model)


def command(bench: Bench, *, name: str, source: str, option: str = "-o") -> Figures:
    """A whole process, with its loading."""
    shutil.rmtree(folder := bench.folder / "outputs", ignore_errors=True)
    output = folder / "all.conllu" if option == "-o" else folder
    arguments = _input(bench, source), "--model", bench.small, option, output
    figures = bench.process(*ROBERTNLP, name, *arguments)
    written = (path.read_bytes() for path in folder.glob("*.conllu"))
    return figures | {"words": sum(len(re.findall(rb"(?m)^\d+\t", text)) for text in written)}


_PARSE, _BULK = partial(command, name="parse"), (Comparison("command"),)
INTERFACE_ROWS = [
    Row("released", "an earlier release, one core", released),
    Row("spacy", "spaCy's small model, one core", spacy_model),
    Row(
        "one-core",
        "`parse_texts`, one core",
        partial(call, job="one_core"),
        (Comparison("released"), Comparison("spacy")),
    ),
    Row("command", "`robertnlp parse`, a text file", partial(_PARSE, source="prose.txt")),
    Row("csv", "a CSV file of sentences", partial(_PARSE, source="prose.csv"), _BULK),
    Row(
        "files",
        "`--output-dir`, a file for each sentence",
        partial(_PARSE, source="files", option="--output-dir"),
        (*_BULK, Comparison("csv")),
    ),
    Row("server", "the server, with 32 clients", partial(call, job="server"), _BULK),
    Row("pipe", "the spaCy component's `pipe`", partial(call, job="spacy_component"), _BULK),
    Row(
        "enhance",
        "`robertnlp enhance`",
        partial(command, name="enhance", source="trees.conllu"),
        _BULK,
    ),
    Row(
        "latency",
        "one call with a sentence of up to ten words",
        partial(call, job="latency", source="lines.txt"),
    ),
]
