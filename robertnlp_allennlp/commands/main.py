"""The `robertnlp` command. Each subcommand is a module with `configure` and `run`."""

import argparse
import logging
import sys
from collections.abc import Sequence
from functools import partial
from importlib import import_module

from robertnlp_allennlp import __version__
from robertnlp_allennlp.guard import run_guarded

SUBCOMMANDS = {
    "parse": "parse text into graphs",
    "enhance": "add enhanced graphs to basic trees",
    "search": "find a Semgrex pattern in text or in parsed files",
    "table": "write words or edges as CSV",
    "score": "score a system's file against a gold file",
    "draw": "draw graphs as SVG or HTML",
    "serve": "serve models over HTTP",
    "info": "describe a model, or list the installed ones",
    "export": "write a small, fast model for parsing",
    "ensemble": "join models into an ensemble",
    "average": "average the weights of several fine-tunings",
    "roundtrip": "show the best score that a treebank allows",
    "experiment": "train and score the paper's ensembles",
}


def main(arguments: Sequence[str] | None = None) -> int:
    logging.basicConfig(format="robertnlp: %(message)s")
    return run_guarded(
        "robertnlp", partial(_run, sys.argv[1:] if arguments is None else [*arguments])
    )


def _run(arguments: list[str]) -> int | None:
    parser = argparse.ArgumentParser(
        prog="robertnlp", description="Parse text into Enhanced Universal Dependencies graphs."
    )
    parser.add_argument("--version", action="version", version=f"robertnlp {__version__}")
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in SUBCOMMANDS.items():
        description = summary[0].upper() + summary[1:]
        subparser = subparsers.add_parser(name, help=summary, description=description)
        if arguments[:1] == [name]:  # only the chosen subcommand pays for its imports
            module = import_module(f"{__package__}.{name}")
            module.configure(subparser)
            subparser.set_defaults(run=module.run)
    options, rest = parser.parse_known_args(arguments)
    # In `search PATTERN -o OUT FILE`, argparse has closed the list of files before it comes to one.
    if (
        rest
        and "files" in options
        and not any(each.startswith("-") and each != "-" for each in rest)
    ):
        options.files = [*options.files, *rest]
    elif rest:
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    return options.run(options)
