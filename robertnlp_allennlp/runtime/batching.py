"""Batches of bounded cost, and running them ahead of the code that reads their results."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, TypeVar

Result = TypeVar("Result")
Pending = Callable[[], Result]  # waits for work that has been started


class Budget(NamedTuple):
    """The most wordpieces in a batch, and the most pairs of words, padding included."""

    pieces: int
    pairs: int


def plan_batches(pieces: Sequence[int], words: Sequence[int], budget: Budget) -> list[list[int]]:
    """Indices in batches of similar length, longest first. What exceeds the budget goes alone."""
    batches: list[list[int]] = []
    total = widest = 0
    for index in sorted(range(len(pieces)), key=pieces.__getitem__, reverse=True):
        # Attention is padded too, and costs far less for a pair than the edge classifier does.
        width = max(words[index] + 1, pieces[index] // 4)
        total, widest = total + pieces[index] + 2, max(widest, width)
        if (
            not batches
            or total > budget.pieces
            or (len(batches[-1]) + 1) * widest**2 > budget.pairs
        ):
            batches.append([])
            total, widest = pieces[index] + 2, width
        batches[-1].append(index)
    return batches


def run_ahead(started: Iterable[Pending[Result]], lookahead: int) -> Iterator[Result]:
    """The results in order, with `lookahead` more pieces of work under way meanwhile."""
    queue: deque[Pending[Result]] = deque()
    for pending in started:
        queue.append(pending)
        if len(queue) > lookahead:
            yield queue.popleft()()
    while queue:
        yield queue.popleft()()
