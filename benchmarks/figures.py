"""What a measurement yields, and the count of an encoder's useful arithmetic."""

from collections.abc import Iterable
from typing import TypedDict


class Figures(TypedDict, total=False):
    """`flops` is the encoder's useful work in `seconds`, done in the type `precision`."""

    seconds: float
    words: int
    flops: int
    precision: str
    peak_bytes: int
    gpu_bytes: int
    process_seconds: float
    first_pass_seconds: float
    elas: float
    remark: str
    skipped: str
    failed: str
    run: str


class Machine(TypedDict):
    """`ceilings` holds operations a second for each type that the hardware computes in."""

    hardware: str
    versions: str
    ceilings: dict[str, float]


PRECISION_NAMES = {"torch.float32": "fp32", "torch.bfloat16": "bf16", "torch.float16": "fp16"}
TRAINING_PASSES = 3  # forward, and backward for both the inputs and the weights


def encoder_flops(lengths: Iterable[int], *, layers: int, width: int, inner_width: int) -> int:
    """The multiplications and additions of one forward pass over sequences of these lengths.

    Only the matrix products of the layers count: no padding, no classifier and no normalization.
    """
    linear = 2 * (4 * width * width + 2 * width * inner_width)
    return layers * sum(linear * length + 4 * width * length * length for length in lengths)
