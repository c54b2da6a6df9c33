"""Runs the network in PyTorch."""

import os
from collections.abc import Mapping
from types import ModuleType
from typing import Any

import torch
from numpy.typing import NDArray
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

from robertnlp_allennlp.errors import UserError
from robertnlp_allennlp.inference.backend import Array, reporting_memory
from robertnlp_allennlp.inference.batching import Budget
from robertnlp_allennlp.model.layout import Stage
from robertnlp_allennlp.model.stored import StoredModel
from robertnlp_allennlp.network.biaffine import Biaffine
from robertnlp_allennlp.network.network import Network
from robertnlp_allennlp.network.precision import choose_precision, computing_in
from robertnlp_allennlp.network.tuned_rows import merge_rows

_CPU_BUDGET, _CPU_BYTES = Budget(pieces=1024, pairs=40_000), 256 << 20
_GPU_BUDGET, _GPU_BYTES = Budget(pieces=16_384, pairs=1_000_000), 1 << 30


def budget_for(biaffine: Biaffine, precision: torch.dtype, device: torch.device) -> Budget:
    """A batch whose biaffine stays within a fixed memory, however wide it is.

    A word holds the output of `pairing`, and a padded copy. A pair holds logits in `precision`,
    and those and their softmax in fp32.
    """
    most, memory = (_CPU_BUDGET, _CPU_BYTES) if device.type == "cpu" else (_GPU_BUDGET, _GPU_BYTES)
    word = 2 * biaffine.pairing.out_features * precision.itemsize
    pair = biaffine.classes * (precision.itemsize + 8)
    return Budget(most.pieces, min(most.pairs, memory // 2 // pair), memory // 2 // word)


def choose_device(name: str | None) -> torch.device:
    """A GPU if there is one, unless a device is named."""
    try:
        device = torch.device(name or ("cuda" if torch.cuda.is_available() else "cpu"))
        torch.empty(0, device=device)
    except (RuntimeError, AssertionError) as error:
        raise UserError(f"can't use the device {name}: {str(error).splitlines()[0]}") from None
    return device


class _NoRandomValues(TorchFunctionMode):
    """Skips drawing weights that are about to be loaded. On `meta`, it imports 800 modules."""

    def __torch_function__(
        self, func: Any, types: Any, args: Any = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        return None if func is nn.init.normal_ else func(*args, **(kwargs or {}))


def load_network(stored: StoredModel, purpose: str, checkpoint: str | None = None) -> Network:
    """The network of a training archive, which is wanted to do what `purpose` says."""
    description = stored.description
    with stored.reading():
        with torch.device("meta"), _NoRandomValues():
            network = Network(description.shape, description.settings, description.inventory)
        state = load_file(stored.weights(purpose))
        if checkpoint:
            trained = torch.load(checkpoint, map_location="cpu", weights_only=True)
            trained = {name.removeprefix("network."): tensor for name, tensor in trained.items()}
            state = merge_rows(trained, state["encoder.pieces.weight"])
        network.load_state_dict(state, assign=True)
    return network.eval()


def load_backend(
    stored: StoredModel, device_name: str | None, threads: int | None, checkpoint: str | None
) -> "TorchBackend":
    if threads:
        torch.set_num_threads(threads)
    network, device = load_network(stored, "parse", checkpoint), choose_device(device_name)
    precision = choose_precision(device)
    for module in network.modules():
        if isinstance(module, nn.Linear):  # once, instead of for every batch
            module.to(precision)
    with reporting_memory():
        return TorchBackend(network.to(device), precision)


def to_tensors(arrays: Mapping[str, Array], device: torch.device) -> dict[str, Tensor]:
    tensors = {name: torch.as_tensor(array) for name, array in arrays.items()}
    if device.type == "cuda":  # a copy from pinned memory doesn't wait for the work before it
        tensors = {
            name: each if each.is_cuda else each.pin_memory() for name, each in tensors.items()
        }
    return {name: tensor.to(device, non_blocking=True) for name, tensor in tensors.items()}


class TorchBackend:
    """Runs on whichever device the network is on. A GPU works while its last batch is decoded."""

    arrays: ModuleType = torch

    def __init__(self, network: Network, precision: torch.dtype) -> None:
        self.network = network
        self._precision = precision
        self._device = network.root.device
        self._process = os.getpid()
        self.budget = budget_for(network.edges, precision, self._device)
        self.threads = 2 if self._device.type == "cuda" else 1

    @torch.no_grad()
    def run(self, stage: Stage, inputs: Mapping[str, Array]) -> dict[str, Array]:
        if self._process != os.getpid():
            self._continue_after_fork()
        with reporting_memory(), computing_in(self._precision, self._device):
            return self.network.stage(stage)(**to_tensors(inputs, self._device))

    def fetch(self, array: Array) -> NDArray[Any]:
        return array.cpu().numpy()

    def _continue_after_fork(self) -> None:
        if self._device.type != "cpu":
            raise UserError("a GPU can't be used after a fork; start processes with `spawn`")
        torch.set_num_threads(1)  # OpenMP would wait forever for its parent's threads
        self._process = os.getpid()
