"""A table of byte strings as a minimal automaton, which shares their starts and their ends.

The forms of a language's words have so much in common that millions take a few megabytes, and they
are looked up without being unpacked into Python objects.
"""

from array import array
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache

import numpy as np

from robertnlp_allennlp.labels.automaton_file import read_edges, write_edges

_FINAL = 0


class Automaton:
    """Edge `n` reads `labels[n]`, and leads to the state `targets[n]`.

    A state's edges stand together, after those of all the states that it leads to. A state is the
    number of its first edge times 256, plus how many it has. The last edge leads to the start.
    """

    def __init__(self, labels: bytes, targets: "array[int]") -> None:
        self._labels, self._targets = labels, targets

    @classmethod
    def build(cls, table: Mapping[bytes, tuple[bytes, ...]]) -> "Automaton":
        """From UTF-8 strings, each with its endings.

        No string is empty or the start of another, and the same holds among a string's endings.
        """
        builder = _Builder()
        state_of = cache(lambda endings: builder.add(set(endings), lambda _: _FINAL))
        start = builder.add(table, lambda string: state_of(table[string]))
        return cls(bytes(builder.labels + b"\0"), builder.targets + array("I", [start]))

    def state_after(self, string: bytes) -> int:
        """The state that a string leads to. It has no endings if no string starts so."""
        labels, targets = self._labels, self._targets
        state = targets[-1]
        for label in string:
            first = state >> 8
            if (edge := labels.find(label, first, first + (state & 255))) < 0:
                return _FINAL
            state = targets[edge]
        return state

    def endings(self, state: int) -> Iterator[bytes]:
        """What can be read from a state, in order."""
        labels, targets = self._labels, self._targets
        waiting = [(state, b"")]
        while waiting:
            state, ending = waiting.pop()
            edges = range(state >> 8, (state >> 8) + (state & 255))
            waiting += [(targets[edge], ending + labels[edge : edge + 1]) for edge in edges[::-1]]
            if not edges and ending:
                yield ending

    def to_bytes(self) -> bytes:
        return write_edges(self._labels, np.array(self._targets, np.uint32))

    @classmethod
    def from_bytes(cls, packed: bytes) -> "Automaton":
        """Raises `ValueError` for anything but an automaton without cycles."""
        labels, targets = read_edges(packed)
        return cls(labels, array("I", targets.tobytes()))


class _Builder:
    """Makes no state twice."""

    def __init__(self) -> None:
        self.labels, self.targets = bytearray(), array("I")
        self._states: dict[tuple[int, ...], int] = {(): _FINAL}

    def add(self, strings: Iterable[bytes], target: Callable[[bytes], int]) -> int:
        """The state from which each of the strings leads to its target."""
        path: list[list[int]] = [[]]  # the open states, as a label and a target for each edge
        previous = b""
        for string in sorted(strings):
            depth = shared_length(previous, string)
            self._close(path, previous, depth)
            for _ in range(len(string) - depth - 1):
                path.append([])
            path[-1] += string[-1], target(string)
            previous = string
        self._close(path, previous, 0)
        return self._state(tuple(path[0]))

    def _close(self, path: list[list[int]], string: bytes, depth: int) -> None:
        for at in range(len(path) - 2, depth - 1, -1):
            state = self._state(tuple(path.pop()))
            path[at] += string[at], state

    def _state(self, edges: tuple[int, ...]) -> int:
        if (state := self._states.get(edges)) is None:
            state = self._states[edges] = len(self.labels) << 8 | len(edges) // 2
            self.labels.extend(edges[::2])
            self.targets.extend(edges[1::2])
        return state


def shared_length(one: Sequence[object], other: Sequence[object]) -> int:
    """The length of the start that two strings share, found sooner than by `commonprefix`."""
    length = 0
    for own, others in zip(one, other):  # noqa: B905 (a keyword doubles the time)
        if own != others:
            break
        length += 1
    return length
