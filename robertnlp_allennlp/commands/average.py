"""`robertnlp average`: several fine-tunings of one archive as a single model."""

import argparse
from pathlib import Path

from robertnlp_allennlp.errors import UserError
from robertnlp_allennlp.model.ensembles import find_members
from robertnlp_allennlp.model.stored import new_model


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("members", nargs="+", metavar="MODEL", help="training archives")
    parser.add_argument(
        "-o", "--output", type=Path, required=True, help="a new folder, or a file ending in .tar.gz"
    )


def run(options: argparse.Namespace) -> int:
    sources = find_members(options.members).paths
    if len(sources) < 2:
        raise UserError("name at least two models")
    with new_model(options.output) as folder:
        from robertnlp_allennlp.training.averaging import average_models  # imports torch

        average_models(sources, folder)
    return 0
