"""An automaton's edges as a small xz file, of three streams.

The first has each edge's label. The second has a byte of flags for each edge. Most states have one
edge that leads to them, and the order of the states tells which, as a stack would. So the third
stream has targets only for the edges to shared states, which it numbers from the commonest down.
"""

import lzma

import numpy as np
from numpy.typing import NDArray

Targets = NDArray[np.uint32]

_MOST_BYTES = 5 << 24  # five for each of as many edges as a state can point to
_TO_SHARED, _LAST, _USES = 1, 2, 4  # a state's last edge has the logarithm of the state's uses


def write_edges(labels: bytes, targets: Targets) -> bytes:
    """Each state must come right after the new states that it leads to, in their edges' order."""
    states, numbers, uses = np.unique(
        np.append(targets, np.uint32(0)), return_inverse=True, return_counts=True
    )
    uses = np.log2(uses).astype(np.int64)
    uses[0], numbers = uses.max() + 1, numbers[:-1]  # the final state, which has no edges
    flags = (uses[numbers] > 0) * _TO_SHARED
    flags[(states[1:] >> 8) + (states[1:] & 255) - 1] += _LAST + _USES * uses[1:]
    ranks = np.argsort(np.argsort(-uses, kind="stable"))[numbers[uses[numbers] > 0]]
    return (
        _compressed(labels, lc=4, lp=0, pb=0)
        + _compressed(flags.astype(np.uint8).tobytes(), lc=0, lp=0, pb=0)
        + _compressed(ranks.astype(">u4").tobytes(), lc=2, lp=2, pb=2)
    )


def _compressed(content: bytes, **options: int) -> bytes:
    return lzma.compress(content, filters=[{"id": lzma.FILTER_LZMA2, **options}])


def read_edges(packed: bytes) -> tuple[bytes, Targets]:
    """Raises `ValueError` for anything but an automaton without cycles."""
    labels, flags, ranks = _streams(packed)
    targets = _targets(np.frombuffer(flags, np.uint8), np.frombuffer(ranks, ">u4"))
    if not 0 < len(labels) == len(targets):
        raise ValueError("the automaton is cut short")
    if ((targets >> 8) + (targets & 255) > np.arange(len(targets))).any():
        raise ValueError("the automaton has a cycle")
    return labels, targets.astype(np.uint32)


def _streams(packed: bytes) -> list[bytes]:
    streams: list[bytes] = []
    for _ in range(3):
        try:
            streams.append((unpacker := lzma.LZMADecompressor()).decompress(packed, _MOST_BYTES))
        except lzma.LZMAError as error:
            raise ValueError(error) from None
        if not unpacker.eof:
            raise ValueError("the automaton is cut short")
        packed = unpacker.unused_data
    return streams


def _targets(flags: NDArray[np.uint8], ranks: Targets) -> Targets:
    is_last = flags & _LAST > 0
    ends = is_last.nonzero()[0] + 1
    sizes = np.diff(ends, prepend=0)
    states, uses = (ends - sizes) << 8 | sizes, flags[is_last].astype(np.int8) // _USES
    shared = np.insert(states[np.argsort(-uses, kind="stable")], 0, 0)
    if ranks.max(initial=0) >= len(shared):
        raise ValueError("an edge of the automaton leads nowhere")
    targets = np.zeros(len(flags), np.uint32)
    is_taking = flags & _TO_SHARED == 0
    targets[~is_taking] = shared[ranks]
    # A state takes its own states off the stack and, unless it is shared, goes on it. At each
    # height of the stack, then, the n-th state put there is the n-th one taken.
    owners = (is_last.cumsum() - is_last)[is_taking]
    taken = np.bincount(owners, minlength=len(states) + 1)
    is_put = np.append(uses == 0, False)
    heights = (is_put - taken).cumsum() - is_put
    taken_at = heights[owners] + np.arange(len(owners)) - (taken.cumsum() - taken)[owners]
    edges = is_taking.nonzero()[0][np.argsort(taken_at, kind="stable")]
    targets[edges] = states[is_put[:-1]][np.argsort(heights[is_put], kind="stable")]
    return targets
