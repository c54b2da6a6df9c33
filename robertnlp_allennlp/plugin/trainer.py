"""AllenNLP's trainer, with split batches, a time limit, and checkpoints that survive a kill."""

import math
import os
import pickle
import sys
import time
from collections.abc import Iterator
from contextlib import nullcontext
from itertools import chain
from typing import Any, Dict, List, Optional, Union

import torch
from allennlp.common.util import lazy_groups_of
from allennlp.nn.util import dist_reduce
from allennlp.training import Checkpointer, GradientDescentTrainer, Trainer
from allennlp.training.callbacks import TrainerCallback
from allennlp.training.metric_tracker import MetricTracker

from robertnlp_allennlp.errors import UserError
from robertnlp_allennlp.files.writing import replacing
from robertnlp_allennlp.model.layout import MODEL_TYPE
from robertnlp_allennlp.training.steps import StepPart
from robertnlp_allennlp.training.validation import BIAFFINE_ELAS, ENHANCER_ELAS

BEST_WEIGHTS = "best.th"


def _save_whole(state: Any, path: str) -> None:
    # Through Python's own file, a full disk is reported as such.
    with replacing(path) as scratch, scratch.open("wb") as file:
        torch.save(state, file)


@Checkpointer.register("atomic")
class AtomicCheckpointer(Checkpointer):
    """Saves after each epoch, and within one every few minutes. It takes the stock keys too.

    A checkpoint is found by its model file, so that is written last, and whole or not at all.
    """

    def __init__(self, save_every_num_seconds: Optional[float] = 480, **options: Any) -> None:
        super().__init__(**options)
        # AllenNLP refuses this among several processes, but only one of ours writes.
        self._save_every_num_seconds = save_every_num_seconds

    def maybe_save_checkpoint(
        self, trainer: Any, num_epochs_completed: int, num_batches_in_epoch_completed: int
    ) -> bool:
        """Not after an epoch's last step: a run that resumed there would have no loss to report."""
        at = num_epochs_completed, num_batches_in_epoch_completed
        return at[1] != len(trainer.data_loader) and super().maybe_save_checkpoint(trainer, *at)

    def save_checkpoint(self, trainer: Trainer) -> None:
        if (state := trainer.get_checkpoint_state()) is not None:
            at = [
                state.trainer_state[f"{unit}_completed"] for unit in ("epochs", "batches_in_epoch")
            ]
            _save_whole(state.trainer_state, self._training_state_path(*at))
            _save_whole(state.model_state, self._model_state_path(*at))
        super().save_checkpoint(trainer)  # finds both files there, and removes the older ones


class TimedTracker(MetricTracker):
    """Also stops when one more epoch would pass the time limit. A recovered run keeps its clock."""

    def __init__(self, tracker: MetricTracker, max_hours: Optional[float]) -> None:
        self.__dict__.update(vars(tracker))
        self._limit = float("inf") if max_hours is None else max_hours * 3600
        self._elapsed = self._last_epoch = 0.0
        self._clock = time.monotonic()

    def add_metrics(self, metrics: Dict[str, float]) -> None:
        metrics.pop("loss", None)  # validation parses and scores, and computes no loss
        super().add_metrics(metrics)

    def _this_epoch(self) -> float:
        return time.monotonic() - self._clock

    def end_epoch(self) -> None:
        taken, self._clock = self._this_epoch(), time.monotonic()
        self._last_epoch = dist_reduce(taken, torch.distributed.ReduceOp.MAX)
        self._elapsed += self._last_epoch

    def should_stop_early(self) -> bool:
        return super().should_stop_early() or self._elapsed + self._last_epoch > self._limit

    def state_dict(self) -> Dict[str, Any]:
        times = [self._elapsed, self._last_epoch]
        return super().state_dict() | {"times": times, "this_epoch": self._this_epoch()}

    def load_state_dict(self, state_dict: Dict[str, Any]) -> None:
        super().load_state_dict(state_dict)
        self._elapsed, self._last_epoch = state_dict["times"]
        self._clock = time.monotonic() - state_dict.get("this_epoch", 0)


class EpochReport(TrainerCallback):
    def on_epoch(
        self, trainer: Any, metrics: Dict[str, Any], epoch: int, is_primary: bool = True, **_: Any
    ) -> None:
        trainer._metric_tracker.end_epoch()
        line = f"epoch {epoch + 1}: loss {metrics['training_loss']:.3f}"
        if "validation_ELAS" in metrics:
            line += (
                f", dev ELAS {metrics['validation_ELAS']:.2f}"
                f" (best {metrics['best_validation_ELAS']:.2f}, epoch {metrics['best_epoch'] + 1})"
            )
            for way, name in ("enhancer", ENHANCER_ELAS), ("biaffine", BIAFFINE_ELAS):
                if (elas := metrics.get(f"validation_{name}")) is not None:
                    line += f", by the {way} {elas:.2f}"
        if is_primary:
            print(f"{line}, {metrics['training_duration'].partition('.')[0]}", file=sys.stderr)


class DataCheck(TrainerCallback):
    """Keeps a fingerprint of the training data in each checkpoint, and refuses to mix two."""

    def __init__(self, serialization_dir: str, data: str) -> None:
        super().__init__(serialization_dir)
        self._data = data

    def state_dict(self) -> Dict[str, Any]:
        return {"data": self._data}

    def load_state_dict(self, state_dict: Dict[str, Any]) -> None:
        if state_dict["data"] != self._data:
            raise _cannot_recover(self.serialization_dir, "its training data has changed")


def _cannot_recover(run: str, cause: str) -> UserError:
    return UserError(f"{run}: can't be recovered, since {cause}; --force starts the run anew")


class Accumulated:
    """A loader's steps, several at a time as one, with each part weighted for their mean.

    AllenNLP's own accumulation would divide only a step's last part, and in fp16 not even that.
    """

    def __init__(self, loader: Any, steps: int) -> None:
        self._loader, self._steps = loader, steps

    def __len__(self) -> int:
        return math.ceil(len(self._loader) / self._steps)

    def __iter__(self) -> Iterator[Dict[str, Any]]:
        for group in lazy_groups_of(self._loader, self._steps):
            yield {"parts": self._parts(group)}

    @staticmethod
    def _parts(group: List[Dict[str, Any]]) -> Iterator[StepPart]:
        parts = chain.from_iterable(step["parts"] for step in group)
        return (part._replace(weight=part.weight / len(group)) for part in parts)


@Trainer.register(MODEL_TYPE, constructor="from_partial_objects")
class EnhancedUDTrainer(GradientDescentTrainer):
    """Takes the stock trainer's keys, and `max_hours`. The model chooses its own precision."""

    def __init__(self, *arguments: Any, max_hours: Optional[float] = None, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._metric_tracker: TimedTracker = TimedTracker(self._metric_tracker, max_hours)
        self._callbacks.append(EpochReport(self._serialization_dir))
        loader: Any = self.data_loader  # type: ignore[has-type]
        self._callbacks.append(DataCheck(self._serialization_dir, loader.fingerprint()))
        self.data_loader = Accumulated(loader, self._num_gradient_accumulation_steps)  # type: ignore[has-type]
        self._num_gradient_accumulation_steps = 1
        self._fits_run = False  # whether the run's files are known to be of this model and data
        if self.model.precision == torch.float16:
            self._scaler = torch.amp.GradScaler(self.cuda_device.type)

    def batch_outputs(self, batch: Dict[str, Any], for_training: bool) -> Dict[str, torch.Tensor]:
        """All parts but the last go backward here, so that only one is in memory at a time."""
        if not for_training:
            return self.model(**batch)
        *parts, last = batch["parts"]
        earlier: Union[float, torch.Tensor] = 0.0
        for part in parts:
            with self._pytorch_model.no_sync() if self._distributed else nullcontext():
                loss = self._pytorch_model(part=part)["loss"]
                (self._scaler.scale(loss) if self._scaler else loss).backward()
            earlier += loss.detach()
        return {"loss": super().batch_outputs({"part": last}, for_training)["loss"] + earlier}

    def _train_epoch(self, epoch: int) -> Dict[str, float]:
        """AllenNLP divides a resumed epoch's loss by all its steps, the skipped ones too."""
        metrics = super()._train_epoch(epoch)
        if epoch == self._start_after_epochs_completed and "loss" in metrics:
            steps = self._batches_in_epoch_completed
            metrics["loss"] *= steps / (steps - self._start_after_batches_in_epoch_completed)
        return metrics

    def _save_model_state(self, path: str) -> None:
        _save_whole(self.model.state_dict(), path)

    def _load_model_state(self, path: str) -> None:
        self.model.load_state_dict(torch.load(path, map_location="cpu", weights_only=True))

    def _maybe_restore_checkpoint(self) -> None:
        try:
            super()._maybe_restore_checkpoint()
        except (RuntimeError, EOFError, pickle.UnpicklingError) as error:
            fits = "size mismatch" not in str(error) and "key(s)" not in str(error)
            cause = "its checkpoint is damaged" if fits else "its training data has changed"
            raise _cannot_recover(self._serialization_dir, cause) from None
        self._fits_run = True
        if not self._start_after_epochs_completed:
            return
        self._best_model_filename = os.path.join(self._serialization_dir, BEST_WEIGHTS)
        # The best weights are saved after their checkpoint, and a kill may have come between.
        at_epoch_end = not self._start_after_batches_in_epoch_completed
        if self._primary and at_epoch_end and self._metric_tracker.is_best_so_far():
            self._finalize_model()
            self._save_model_state(self._best_model_filename)
            if self._moving_average is not None:
                self._moving_average.restore()
        if self._metric_tracker.should_stop_early():
            self._num_epochs = self._start_after_epochs_completed

    def restore_best(self) -> bool:
        """Load the best finished epoch's weights, if there is one."""
        path = os.path.join(self._serialization_dir, BEST_WEIGHTS)
        if found := self._fits_run and os.path.exists(path):
            self._load_model_state(path)
        return found

    def get_best_weights_path(self) -> None:
        """Nothing for AllenNLP to archive in its own way: the training loop writes the archive."""
