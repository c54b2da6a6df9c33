"""A set of byte strings as a minimal automaton, which shares their starts and their ends.

The forms of a language's words have so much in common that millions take a few megabytes, and they
are looked up without being unpacked into Python objects.
"""

import lzma
from array import array
from collections.abc import Iterable, Iterator
from os.path import commonprefix

import numpy as np

_MOST_BYTES = 5 << 24  # five for each of as many edges as a state can point to
_FINAL = 0


class Automaton:
    """Edge `n` reads `labels[n]`, and leads to the state `targets[n]`.

    A state's edges stand together, after those of all the states that it leads to. A state is the
    number of its first edge times 256, plus how many it has. The last edge leads to the start.
    """

    def __init__(self, labels: bytes, targets: "array[int]") -> None:
        self._labels, self._targets = labels, targets

    @classmethod
    def build(cls, strings: Iterable[bytes]) -> "Automaton":
        """From UTF-8 strings, of which none is the start of another."""
        labels, targets = bytearray(), array("I")
        states: dict[tuple[int, ...], int] = {(): _FINAL}
        path: list[list[int]] = [[]]  # the open states, as a label and a target for each edge
        previous = b""

        def close(depth: int) -> None:
            while len(path) > depth:
                edges = tuple(path.pop())
                if (state := states.get(edges)) is None:
                    state = states[edges] = len(labels) << 8 | len(edges) // 2
                    labels.extend(edges[::2])
                    targets.extend(edges[1::2])
                if path:
                    path[-1] += previous[len(path) - 1], state
                else:
                    labels.append(0)
                    targets.append(state)

        for string in sorted(strings):
            close(len(commonprefix([previous, string])) + 1)
            path += [[] for _ in range(len(string) + 1 - len(path))]
            previous = string
        close(0)
        return cls(bytes(labels), targets)

    def endings(self, start: bytes) -> Iterator[bytes]:
        """The rest of each string that has this start, in order."""
        labels, targets = self._labels, self._targets
        state = targets[-1]
        for label in start:
            first = state >> 8
            if (edge := labels.find(label, first, first + (state & 255))) < 0:
                return
            state = targets[edge]
        waiting = [(state, b"")]
        while waiting:
            state, ending = waiting.pop()
            edges = range(state >> 8, (state >> 8) + (state & 255))
            waiting += [(targets[edge], ending + labels[edge : edge + 1]) for edge in edges[::-1]]
            if not edges and ending:
                yield ending

    def to_bytes(self) -> bytes:
        planes = np.array(self._targets, "<u4").view(np.uint8).reshape(-1, 4).T  # which pack better
        return lzma.compress(self._labels + planes.tobytes())

    @classmethod
    def from_bytes(cls, packed: bytes) -> "Automaton":
        """Raises `ValueError` for anything but an automaton without cycles."""
        try:
            content = (unpacker := lzma.LZMADecompressor()).decompress(packed, _MOST_BYTES)
        except lzma.LZMAError as error:
            raise ValueError(error) from None
        if not (unpacker.eof and content):
            raise ValueError("the automaton is cut short")
        planes = np.frombuffer(content, np.uint8).reshape(5, -1)
        targets = planes[1:].T.copy().view("<u4").ravel().astype(np.uint32)
        if ((targets >> 8) + (targets & 255) > np.arange(len(targets))).any():
            raise ValueError("the automaton has a cycle")
        return cls(planes[0].tobytes(), array("I", targets.tobytes()))
