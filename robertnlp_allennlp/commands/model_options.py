"""The options of every subcommand that runs a model."""

import argparse
import json
from collections.abc import Sequence
from typing import Any

from robertnlp_allennlp.decoding.additions import PRESETS
from robertnlp_allennlp.runtime.parser import Parser
from robertnlp_allennlp.segmentation.spans import Segmenter


def add_model_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("model")
    group.add_argument(
        "--model",
        action="append",
        help="an archive, an exported model or an ensemble's file; several make an ensemble"
        " (default: en, the built-in English model)",
    )
    group.add_argument("--device", help="such as cpu or cuda:1 (default: a GPU if there is one)")
    group.add_argument("--threads", type=int, help="CPU threads (default: all)")
    group.add_argument("--style", help="which of the model's treebanks to annotate like")
    group.add_argument("--preset", choices=PRESETS, help="`paper` turns every addition off")
    group.add_argument(
        "--set",
        action="append",
        default=[],
        type=_setting,
        metavar="NAME=VALUE",
        help="change one addition, such as several_roots=false",
    )


def _setting(text: str) -> tuple[str, Any]:
    name, _, value = text.partition("=")
    try:
        return name, json.loads(value)
    except json.JSONDecodeError:
        raise argparse.ArgumentTypeError("expected NAME=true, NAME=false or NAME=NUMBER") from None


def load_parser(
    options: argparse.Namespace,
    models: Sequence[str] | None = None,
    *,
    segmenter: Segmenter | None = None,
) -> Parser:
    return Parser.load(
        models or options.model,
        device=options.device,
        threads=options.threads,
        style=options.style,
        segmenter=segmenter,
        settings={"preset": options.preset or "default", **dict(options.set)},
    )
