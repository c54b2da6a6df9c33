"""`allennlp train`, with a default folder and our archive."""

import argparse
import os
import re
from pathlib import Path

import torch.multiprocessing
from allennlp.commands import Subcommand, Train
from allennlp.commands.train import _train_worker, train_model_from_args
from allennlp.common import Params
from allennlp.common.checks import check_for_gpu
from allennlp.common.util import find_open_port
from allennlp.training.util import create_serialization_dir

from robertnlp_allennlp.errors import UserError
from robertnlp_allennlp.files.scratch import remove_abandoned
from robertnlp_allennlp.model.layout import MODEL_TYPE, TRAINING_CONFIG
from robertnlp_allennlp.training.configs import find_config

VARIABLES = (
    "ADDED BASIC_TREES COMMERCIAL DEV ENCODER EPOCHS OLDER PRESET RECIPE SEED START_FROM TEACHER"
    " TRAIN TREEBANK TREEBANKS UNLABELLED"
)
# All that a run leaves behind when it stops before its first epoch ends.
_BEGINNINGS = re.compile(r"config\.json|out(_worker\d+)?\.log|log")


@Subcommand.register("train", exist_ok=True)
class TrainCommand(Train):
    def add_subparser(self, parser: argparse._SubParsersAction) -> argparse.ArgumentParser:
        subparser = super().add_subparser(parser)
        folder = subparser._option_string_actions["--serialization-dir"]
        folder.required = False
        folder.help = f"{folder.help} (default = runs/NAME for NAME.jsonnet)"
        subparser.set_defaults(func=train)
        return subparser


def read_config(path: str, overrides: str = "") -> Params:
    """Jsonnet can't ask whether a variable is set, so ours read as empty where they are not."""
    unset = {name: "" for name in VARIABLES.split() if name not in os.environ}
    try:
        return Params.from_file(
            str(find_config(Path(path))) if "://" not in path else path, overrides, ext_vars=unset
        )
    except (RuntimeError, ValueError) as error:  # Jsonnet's stack follows its first line
        cause = str(error).splitlines()[0].removeprefix("RUNTIME ERROR: ")
        raise UserError(f"{path}: {cause}") from None


def train(options: argparse.Namespace) -> None:
    """The stock command would end by writing an archive of its own, so its workers are run here."""
    run = Path(options.serialization_dir or Path("runs", Path(options.param_path).stem))
    params = read_config(options.param_path, options.overrides)
    if params.get("type", None) != MODEL_TYPE:
        options.serialization_dir = str(run)
        train_model_from_args(options)
        return

    if options.recover:
        remove_abandoned(run)  # a checkpoint that a kill cut short can be gigabytes
    names = [path.name for path in run.glob("*")]
    stopped_at_once = any(name.endswith(".log") for name in names) and all(
        map(_BEGINNINGS.fullmatch, names)
    )
    if not stopped_at_once:
        create_serialization_dir(params, run, options.recover, options.force)
    params.to_file(str(run / TRAINING_CONFIG))
    common = [str(run), options.include_package, options.dry_run, options.node_rank]
    if (distributed := params.pop("distributed", None)) is None:
        _train_worker(0, params, *common, file_friendly_logging=options.file_friendly_logging)
        return
    devices = distributed.pop("cuda_devices")
    check_for_gpu(devices)
    # A step may end with any head, so not every parameter gets a gradient in its last part.
    distributed["ddp_accelerator"] = {"type": "torch", "find_unused_parameters": True}
    address = distributed.pop("primary_address", "127.0.0.1")
    port = distributed.pop("primary_port", None) or find_open_port()
    processes = len(devices) * distributed.pop("num_nodes", 1)
    rest = [address, port, processes, devices, options.file_friendly_logging, None, distributed]
    torch.multiprocessing.spawn(_worker, (params, *common, *rest), nprocs=len(devices))


def _worker(*arguments: object) -> None:
    from robertnlp_allennlp.plugin.cli import guarded

    guarded(lambda: _train_worker(*arguments))
