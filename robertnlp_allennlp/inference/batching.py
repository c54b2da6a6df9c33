"""Batches of bounded cost, and running them side by side in bounded memory."""

import sys
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

Work = Callable[[list[int]], None]
MOST_LOAD = 16  # of the batches under way together, where one that just fills its budget has 2
TREE_SHARE = 0.2  # of the memory that a pair of words takes, where no edges are scored


class Budget(NamedTuple):
    """The most wordpieces in a batch, and the most pairs of words and words, with their padding."""

    pieces: int
    pairs: int
    words: int = sys.maxsize


class Batch(NamedTuple):
    """The indices of a batch's items. `load` adds up its shares of a budget's pieces and pairs."""

    items: list[int]
    load: float


def plan_batches(
    pieces: Sequence[int], words: Sequence[int], budget: Budget, *, edges: bool = True
) -> list[Batch]:
    """Batches of similar length, longest first. What exceeds the budget goes alone.

    `edges` is whether the edge classifier will score them.
    """
    pair_load = (1 if edges else TREE_SHARE) / budget.pairs
    batches: list[Batch] = []
    items: list[int] = []
    total = widest = 0
    for index in sorted(range(len(pieces)), key=pieces.__getitem__, reverse=True):
        # Attention is padded too, and costs far less for a pair than the edge classifier does.
        width = max(words[index] + 1, pieces[index] // 4)
        total, widest = total + pieces[index] + 2, max(widest, width)
        padded = (len(items) + 1) * widest
        if items and total <= budget.pieces and padded <= min(budget.words, budget.pairs / widest):
            batches.pop()
        else:
            items, total, widest = [], pieces[index] + 2, width
        items.append(index)
        batches.append(Batch(items, total / budget.pieces + len(items) * widest**2 * pair_load))
    return batches


def run_batches(
    work: Work, batches: Sequence[Batch], threads: int, *, then: Work = lambda _: None
) -> None:
    """Do the work for each batch's items. A batch that runs out of memory is done in halves.

    `then` follows the work on the same thread, and is never done twice. The threads last only as
    long as this call, so that none is left to be missed after a fork.
    """

    def run(items: list[int]) -> None:
        try:
            work(items)
        except MemoryError:
            if len(items) == 1:
                raise
        else:
            then(items)
            return
        # Out here, the error no longer holds on to the batch's arrays.
        run(items[: len(items) // 2])
        run(items[len(items) // 2 :])

    if threads == 1 or len(batches) == 1:
        for batch in batches:
            run(batch.items)
        return
    running: deque[tuple[Future[None], float]] = deque()
    pool = ThreadPoolExecutor(threads)
    try:
        for batch in batches:
            while running and batch.load + sum(load for _, load in running) > MOST_LOAD:
                running.popleft()[0].result()
            running.append((pool.submit(run, batch.items), batch.load))
        for future, _ in running:
            future.result()
    finally:
        pool.shutdown(cancel_futures=True)
