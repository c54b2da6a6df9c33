"""`robertnlp average`: several fine-tunings of one archive as a single model."""

import argparse
from pathlib import Path

from robertnlp_allennlp.errors import UserError
from robertnlp_allennlp.runtime.loading import members_of, model_path
from robertnlp_allennlp.runtime.model_files import new_model


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("members", nargs="+", metavar="MODEL", help="training archives")
    parser.add_argument(
        "-o", "--output", type=Path, required=True, help="a new folder, or a file ending in .tar.gz"
    )


def run(options: argparse.Namespace) -> int:
    sources = [path for member in options.members for path in members_of(model_path(member))]
    if len(sources) < 2:
        raise UserError("name at least two models")
    with new_model(options.output) as folder:
        from robertnlp_allennlp.runtime.averaging import average_models  # imports torch

        average_models(sources, folder)
    return 0
