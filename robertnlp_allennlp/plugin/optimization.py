"""The optimizer and the learning-rate schedule."""

import math
from typing import Any, Dict, List, Optional, Tuple

import torch
from allennlp.training.learning_rate_schedulers import LearningRateScheduler
from allennlp.training.optimizers import Optimizer, make_parameter_groups

from robertnlp_allennlp.errors import UserError


@Optimizer.register("fused_adamw")
class FusedAdamW(Optimizer, torch.optim.AdamW):
    """AdamW in one pass over each tensor, on the CPU too, and with no weight decay by default."""

    def __init__(
        self,
        model_parameters: List[Tuple[str, torch.nn.Parameter]],
        lr: float,
        parameter_groups: Optional[List[Tuple[List[str], Dict[str, Any]]]] = None,
        betas: Tuple[float, float] = (0.9, 0.999),
        weight_decay: float = 0.0,
    ) -> None:
        groups = make_parameter_groups(model_parameters, parameter_groups)
        super().__init__(groups, lr=lr, betas=betas, weight_decay=weight_decay, fused=True)


@LearningRateScheduler.register("warmup")
class WarmupSchedule(LearningRateScheduler):
    """Rises to the optimizer's own rate over `warmup_epochs`, and then decays.

    `noam` decays with the inverse square root of the step. `linear` reaches 0 at the last epoch.
    """

    def __init__(
        self,
        optimizer: torch.optim.Optimizer,
        num_epochs: int,
        num_steps_per_epoch: int,
        warmup_epochs: float = 1.0,
        decay: str = "noam",
    ) -> None:
        if decay not in ("noam", "linear"):
            raise UserError(f"the schedule's decay is noam or linear, not {decay!r}")
        super().__init__(optimizer)
        self._warmup = max(1.0, warmup_epochs * num_steps_per_epoch)
        self._total = num_epochs * num_steps_per_epoch
        self._decay = decay
        self._step = 0

    def step_batch(self, batch_num_total: Optional[int] = None) -> None:
        self._step = self._step + 1 if batch_num_total is None else batch_num_total
        for group, rate in zip(self.optimizer.param_groups, self.get_values(), strict=True):
            group["lr"] = rate

    def get_values(self) -> List[float]:
        if self._step <= self._warmup:
            share = self._step / self._warmup
        elif self._decay == "noam":
            share = math.sqrt(self._warmup / self._step)
        else:
            share = (self._total + 1 - self._step) / (self._total + 1 - self._warmup)
        return [peak * share for peak in self.base_values]
