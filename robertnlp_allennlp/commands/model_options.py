"""The options of every subcommand that runs a model."""

import argparse
import json
from typing import Any

from robertnlp_allennlp.decoding.settings import PRESETS
from robertnlp_allennlp.model.style import STYLE_HELP
from robertnlp_allennlp.parsing.parser import Parser
from robertnlp_allennlp.segmentation.spans import Segmenter


def add_model_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("model")
    group.add_argument(
        "--model",
        action="append",
        help="a file, a folder, an installed model, hf:OWNER/NAME or a URL; several make an"
        " ensemble (default: the installed model for each text's language)",
    )
    group.add_argument("--device", help="such as cpu or cuda:1 (default: a GPU if there is one)")
    group.add_argument("--threads", type=int, help="CPU threads (default: all)")
    group.add_argument("--style", help=STYLE_HELP)
    group.add_argument(
        "--language", metavar="CODE", help="such as en (default: judged by the text)"
    )
    group.add_argument("--preset", choices=PRESETS, help="`paper` turns every addition off")
    group.add_argument(
        "--set",
        action="append",
        default=[],
        type=_setting,
        metavar="NAME=VALUE",
        help="change one setting, such as several_roots=false",
    )


def _setting(text: str) -> tuple[str, Any]:
    name, _, value = text.partition("=")
    try:
        return name, json.loads(value)
    except json.JSONDecodeError:
        return name, value  # a word needs no quotes


def load_parser(options: argparse.Namespace, *, segmenter: Segmenter | None = None) -> Parser:
    return Parser.load(
        options.model,
        device=options.device,
        threads=options.threads,
        style=options.style,
        language=options.language,
        segmenter=segmenter,
        settings={"preset": options.preset or "default", **dict(options.set)},
    )
