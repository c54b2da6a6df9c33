"""The `robertnlp` command. Each subcommand is a module with `configure` and `run`."""

import argparse
import gc
import logging
import os
import signal
import sys
from collections.abc import Callable, Sequence
from importlib import import_module

from robertnlp_allennlp import __version__
from robertnlp_allennlp.errors import UserError

COLLECTION_THRESHOLD = 200_000
SUBCOMMANDS = {
    "parse": "parse text into graphs",
    "score": "score a system's file against a gold file",
    "draw": "draw graphs as SVG or HTML",
    "serve": "serve models over HTTP",
    "export": "write a small, fast model for parsing",
    "ensemble": "join models into an ensemble",
    "average": "average the weights of several fine-tunings",
    "roundtrip": "show the best score that a treebank allows",
    "experiment": "train and score the paper's ensembles",
}


def run_guarded(program: str, action: Callable[[], int | None]) -> int:
    """Run a command's work, and turn what a user can mend into one line and an exit status."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # a kill cleans up like Ctrl-C
    # Sentences hold no cycles, so the collector need not look for them every 700 objects.
    gc.set_threshold(COLLECTION_THRESHOLD)
    try:
        return action() or 0
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except KeyboardInterrupt:
        return 130
    except (UserError, OSError) as error:
        print(f"{program}: error: {error}", file=sys.stderr)
        return 1


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else list(arguments)
    parser = argparse.ArgumentParser(
        prog="robertnlp", description="Parse text into Enhanced Universal Dependencies graphs."
    )
    parser.add_argument("--version", action="version", version=f"robertnlp {__version__}")
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in SUBCOMMANDS.items():
        subparser = subparsers.add_parser(name, help=summary, description=summary.capitalize())
        if arguments[:1] == [name]:  # only the chosen subcommand pays for its imports
            module = import_module(f"{__package__}.{name}")
            module.configure(subparser)
            subparser.set_defaults(run=module.run)
    options = parser.parse_args(arguments)
    logging.basicConfig(format="robertnlp: %(message)s")
    return run_guarded("robertnlp", lambda: options.run(options))
