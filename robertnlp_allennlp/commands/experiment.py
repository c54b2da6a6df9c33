"""`robertnlp experiment`: the paper's ensembles, trained and scored with the ordinary commands."""

import argparse
import json
import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from robertnlp_allennlp.corpus.treebanks import (
    LANGUAGES,
    WITHOUT_DEPS,
    Language,
    MissingTreebank,
    raw_text,
    resolve,
)
from robertnlp_allennlp.errors import UserError
from robertnlp_allennlp.files.reading import read_lines
from robertnlp_allennlp.files.writing import open_output
from robertnlp_allennlp.training.configs import find_config

_MODULES = {"robertnlp": "robertnlp_allennlp", "allennlp": "robertnlp_allennlp.plugin.cli"}
_SETTINGS = ("encoder", "epochs", "preset", "recipe")  # each reaches a configuration as a variable


class Plan(NamedTuple):
    """One language's work. `members` holds each member's treebank, in order of seed."""

    language: Language
    config: Path
    folder: Path
    members: list[str]
    test_files: dict[str, list[Path]]


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("languages", nargs="*", metavar="LANG", help=f"any of {' '.join(LANGUAGES)} (default: all)")
    add("--test", action="store_true", help="also parse the raw test text, and print the scores")
    add("--members", type=_positive, default=5, metavar="N", help="models a language (default: 5)")
    add("--encoder", metavar="NAME", help="a model's name or folder (default: the configuration's)")
    add("--epochs", type=_positive, metavar="N", help="the most epochs for each member")
    add("--preset", choices=["paper"], help="turn off every addition to the paper's method")
    add("--recipe", metavar="NAME", help="paper (the default), or fast or small for a CPU")
    add("--trankit-python", metavar="PATH", help="segment the test text with this Python's Trankit")
    for name, default, content in (
        ("--configs", "training_configs", "LANG.jsonnet"),
        ("--runs", "runs/experiment", "the results"),
    ):
        description = f"the folder for {content} (default: {default})"
        add(name, type=Path, default=default, metavar="DIR", help=description)


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a whole number from 1, found {text!r}")
    return int(text)


def run(options: argparse.Namespace) -> None:
    settings = {
        name.upper(): str(value)
        for name in _SETTINGS
        if (value := getattr(options, name) or os.environ.get(name.upper()))
    }
    scores = []
    for plan in _plans(options, settings):
        ensemble = _train(plan, settings)
        if options.test:
            preset, trankit_python = settings.get("PRESET"), options.trankit_python
            elas = _test(plan, ensemble, preset=preset, trankit_python=trankit_python)
            scores.append((plan, elas))
        else:
            print(ensemble, flush=True)
    if options.test:
        print(format_table(scores))


def _plans(options: argparse.Namespace, settings: Mapping[str, str]) -> list[Plan]:
    """Check and fetch everything first, so that nothing is found missing after days of training."""
    codes = list(dict.fromkeys(options.languages or LANGUAGES))
    if unknown := [code for code in codes if code not in LANGUAGES]:
        raise UserError(f"unknown language {unknown[0]!r}; choose from {' '.join(LANGUAGES)}")
    if options.trankit_python and not options.test:
        raise UserError("--trankit-python needs --test")
    if options.trankit_python and not shutil.which(options.trankit_python):
        raise UserError(f"{options.trankit_python}: no such program")
    plans = []
    for code in codes:
        config, folder = find_config(options.configs / f"{code}.jsonnet"), options.runs / code
        if not config.is_file():
            raise UserError(f"{config}: no such file")
        _refuse_other_settings(folder, settings)
        members = LANGUAGES[code].member_treebanks(options.members)
        plans.append(Plan(LANGUAGES[code], config, folder, members, {}))
    # French comes first, since it may be refused.
    for plan in sorted(plans, key=lambda plan: WITHOUT_DEPS.isdisjoint(plan.members)):
        for treebank in dict.fromkeys(plan.members):
            resolve(f"ud:{treebank}/train", need_deps=True)
            resolve(f"ud:{treebank}/dev", need_deps=True)
        if options.test:
            plan.test_files.update(_test_files(plan.language))
    return plans


def _refuse_other_settings(folder: Path, settings: Mapping[str, str]) -> None:
    """Finished members are reused, which is right only if they were trained alike."""
    if not any(folder.glob("*/config.json")) or not (record := folder / "settings.json").exists():
        return
    earlier = record.read_text(encoding="utf-8").strip()
    if earlier != json.dumps(settings):
        raise UserError(
            f"{folder} was trained with other settings, {earlier}; repeat them, or give --runs"
        )


def _test_files(language: Language) -> dict[str, list[Path]]:
    found = {}
    for treebank in language.treebanks:
        try:
            found[treebank] = resolve(f"ud:{treebank}/test", need_deps=True)
        except MissingTreebank:
            _report(f"UD_ROOT has no test split of {treebank}, so the score leaves it out")
    if not found:
        raise UserError(f"UD_ROOT has no test split for {language.name}")
    return found


def _train(plan: Plan, settings: Mapping[str, str]) -> Path:
    """Train the members that are not finished, and return the path of their ensemble."""
    with open_output(plan.folder / "settings.json") as record:
        print(json.dumps(settings), file=record)
    archives = []
    for seed, treebank in enumerate(plan.members, 1):
        member = plan.folder / f"{seed}-{treebank}"
        archives.append(member / "model.tar.gz")
        if archives[-1].exists() and (member / "metrics.json").exists():
            _report(f"{member} is finished")
            continue
        recover = ["--recover"] if (member / "config.json").exists() else []
        variables = {**settings, "TREEBANK": treebank, "SEED": str(seed)}
        _call("allennlp", "train", plan.config, "-s", member, *recover, variables=variables)
    ensemble = plan.folder / "ensemble.json"
    sources = [f"ud:{treebank}/train" for treebank in dict.fromkeys(plan.members)]
    _call("robertnlp", "ensemble", *archives, "-o", ensemble, "--treebank", *sources)
    return ensemble


def _test(plan: Plan, ensemble: Path, *, preset: str | None, trankit_python: str | None) -> float:
    """ELAS from raw text on the language's test sets, joined as in the shared task's ranking."""
    text, gold, system = (
        plan.folder / f"test.{ending}" for ending in ("txt", "gold.conllu", "system.conllu")
    )
    with open_output(text) as text_file, open_output(gold) as gold_file:
        for path in (path for files in plan.test_files.values() for path in files):
            text_file.write(raw_text(path).rstrip("\n") + "\n\n")
            gold_file.write("".join(line for _, line in read_lines(path)).rstrip("\n") + "\n\n")
    flags = ["--preset", preset] if preset else []
    if trankit_python:
        flags += ["--segmenter", "trankit", "--trankit-python", trankit_python]
        flags += ["--trankit-language", plan.language.name.lower()]
    _call("robertnlp", "parse", text, "--model", ensemble, "-o", system, *flags)
    scores = _call("robertnlp", "score", gold, system, "--json", capture=True)
    with open_output(plan.folder / "test.scores.json") as file:
        file.write(scores)
    return json.loads(scores)["ELAS"]["f1"]


def format_table(scores: Sequence[tuple[Plan, float]]) -> str:
    """Both averages are over the languages given."""
    rows = []
    for plan, elas in scores:
        language = plan.language
        lacking = [name for name in language.treebanks if name not in plan.test_files]
        note = f"  without {', '.join(lacking)}" if lacking else ""
        rows.append((language.name, elas, language.paper_elas, note))
    rows.append(("Average", mean(row[1] for row in rows), mean(row[2] for row in rows), ""))
    lines = [f"{name:<10}{elas:8.2f}{paper:8.2f}{note}" for name, elas, paper, note in rows]
    return "\n".join([f"{'Language':<10}{'ELAS':>8}{'Paper':>8}", *lines])


def _report(message: str) -> None:
    print(f"robertnlp: {message}", file=sys.stderr, flush=True)


def _call(
    program: str,
    *arguments: str | Path,
    variables: Mapping[str, str] | None = None,
    capture: bool = False,
) -> str:
    """Run one of the two commands, and show it as a user would type it."""
    words, variables = list(map(str, arguments)), variables or {}
    assignments = [f"{name}={shlex.quote(value)}" for name, value in variables.items()]
    shown = " ".join([*assignments, program, shlex.join(words)])
    _report(shown)
    with subprocess.Popen(
        [sys.executable, "-m", _MODULES[program], *words],
        env={**os.environ, **variables},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE if capture else sys.stderr,
        encoding="utf-8",
    ) as process:
        try:
            output, _ = process.communicate()
        except KeyboardInterrupt:
            try:
                process.wait(timeout=5)  # Ctrl-C reaches the child too, but a kill doesn't
            except subprocess.TimeoutExpired:
                process.terminate()
                process.wait()
            raise
    if process.returncode != 0:
        raise UserError(f"this step failed with exit status {process.returncode}: {shown}")
    return output or ""
