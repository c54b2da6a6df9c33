"""Runs the network in PyTorch."""

from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

from robertnlp_allennlp.errors import UserError
from robertnlp_allennlp.network.network import Network
from robertnlp_allennlp.network.precision import choose_precision, computing_in
from robertnlp_allennlp.network.tuned_rows import merge_rows
from robertnlp_allennlp.runtime.batching import Budget, Pending
from robertnlp_allennlp.runtime.inputs import Arrays
from robertnlp_allennlp.runtime.model import Description, reduced

CPU_BUDGET = Budget(pieces=1024, pairs=40_000)
GPU_BUDGET = Budget(pieces=16_384, pairs=1_000_000)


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


def load_network(description: Description, weights: Path, checkpoint: str | None = None) -> Network:
    with torch.device("meta"), _NoRandomValues():
        network = Network(description.shape, description.settings, description.inventory)
    state = load_file(weights)
    if checkpoint:
        trained = torch.load(checkpoint, map_location="cpu", weights_only=True)
        trained = {name.removeprefix("network."): tensor for name, tensor in trained.items()}
        state = merge_rows(trained, state["encoder.pieces.weight"])
    network.load_state_dict(state, assign=True)
    return network.eval()


def to_tensors(arrays: Arrays, device: torch.device) -> dict[str, Tensor]:
    tensors = {name: torch.from_numpy(array) for name, array in arrays.items()}
    if device.type == "cuda":  # a copy from pinned memory doesn't wait for the work before it
        tensors = {name: tensor.pin_memory() for name, tensor in tensors.items()}
    return {name: tensor.to(device, non_blocking=True) for name, tensor in tensors.items()}


class TorchBackend:
    """Runs on whichever device the network is on. A GPU works while its last batch is decoded."""

    def __init__(self, network: Network, precision: torch.dtype) -> None:
        self.network = network
        self._precision = precision
        self._device = network.root.device
        self.budget = CPU_BUDGET if self._device.type == "cpu" else GPU_BUDGET
        self.lookahead = int(self._device.type == "cuda")

    @classmethod
    def for_inference(cls, network: Network, device: torch.device) -> "TorchBackend":
        precision = choose_precision(device)
        for module in network.modules():
            if isinstance(module, nn.Linear):  # once, instead of for every batch
                module.to(precision)
        return cls(network.to(device), precision)

    @torch.no_grad()
    def parse(self, inputs: Arrays, *, reduce: bool) -> Pending[Arrays]:
        with computing_in(self._precision, self._device):
            outputs = self.network.parse(**to_tensors(inputs, self._device))
        return self._fetch(reduced(outputs, torch) if reduce else outputs)

    @torch.no_grad()
    def segment(self, inputs: Arrays) -> Pending[Arrays]:
        with computing_in(self._precision, self._device):
            return self._fetch(self.network.segment(**to_tensors(inputs, self._device)))

    def _fetch(self, outputs: dict[str, Tensor]) -> Pending[Arrays]:
        on_gpu = self._device.type == "cuda"
        copies = {
            name: tensor.contiguous().to("cpu", non_blocking=on_gpu)
            for name, tensor in outputs.items()
        }
        copied = torch.cuda.current_stream(self._device).record_event() if on_gpu else None

        def wait() -> Arrays:
            if copied is not None:
                copied.synchronize()
            return {name: tensor.numpy() for name, tensor in copies.items()}

        return wait
