"""`allennlp train`, with a callback that times its steps."""

import json
import sys
import time
from typing import Any

import torch
from allennlp.training.callbacks import TrainerCallback

from benchmarks.figures import PRECISION_NAMES, TRAINING_PASSES, Figures, encoder_flops
from robertnlp_allennlp.plugin import cli


def run(*, config: str, folder: str, overrides: dict[str, Any], warm_up: int) -> Figures:
    """The clock runs from the end of the last warm-up step to the end of the last step."""
    figures: Figures = {"words": 0, "flops": 0}
    step_ends: list[float] = []

    def count(model: Any, _: object, batch: dict[str, Any]) -> None:
        if len(step_ends) >= warm_up:
            part, shape = batch["part"], model.description.shape
            figures["words"] += len(part.targets["words"])
            figures["flops"] += TRAINING_PASSES * encoder_flops(
                (part.inputs["grid"] >= 0).sum(1).tolist(),
                layers=shape.layers,
                width=shape.width,
                inner_width=shape.inner_width,
            )

    @TrainerCallback.register("step_clock")
    class StepClock(TrainerCallback):
        def on_start(self, trainer: Any, *_: Any, **__: Any) -> None:
            trainer.model.register_forward_pre_hook(count, with_kwargs=True)
            figures["precision"] = PRECISION_NAMES[str(trainer.model.precision)]

        def on_batch(self, trainer: Any, *_: Any, **__: Any) -> None:
            # Waiting after every step would keep the GPU idle while the next one is prepared.
            if torch.cuda.is_initialized() and len(step_ends) + 1 in (
                warm_up,
                len(trainer.data_loader),
            ):
                torch.cuda.synchronize()
            step_ends.append(time.perf_counter())

    overrides = {
        "data_loader.passage_share": 0,
        "validation_data_path": None,
        "trainer.patience": None,
        "trainer.checkpointer": None,
        "trainer.callbacks": [{"type": "curves"}, {"type": "step_clock"}],
    } | overrides
    sys.argv = ["allennlp", "train", config, "-s", folder, "-f", "-o", json.dumps(overrides)]
    cli.main()
    if len(step_ends) <= warm_up:
        sys.exit(f"the training data makes only {len(step_ends)} steps; raise --scale")
    return figures | {"seconds": step_ends[-1] - step_ends[warm_up - 1]}
