"""What runs a network's stages: PyTorch for a training archive, ONNX Runtime for an export."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from types import ModuleType
from typing import Any, Protocol

from numpy.typing import NDArray

from robertnlp_allennlp.inference.batching import Budget
from robertnlp_allennlp.model.layout import Stage

Array = Any  # NumPy's or PyTorch's
_NO_MEMORY = re.compile("(?i)bad_alloc|(failed to|can't|cannot) allocate|out of memory")


class Backend(Protocol):
    """Runs stages of `Network` on batches within `budget`, from as many `threads` at once.

    Outputs are arrays of the library `arrays`. They stay on their device until they are fetched,
    and can be the inputs of a later stage.
    """

    budget: Budget
    threads: int
    arrays: ModuleType

    def run(self, stage: Stage, inputs: Mapping[str, Array]) -> dict[str, Array]:
        """The stage's outputs by name. Raises `MemoryError` if they don't fit."""
        ...

    def fetch(self, array: Array) -> NDArray[Any]: ...


@contextmanager
def reporting_memory() -> Iterator[None]:
    """Raise `MemoryError` for what each library calls running out of memory."""
    try:
        yield
    except Exception as error:
        if _NO_MEMORY.search(str(error)):
            raise MemoryError from None
        raise
