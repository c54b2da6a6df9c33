"""One thread that batches small items, and works on large ones in turns, a slice at a time."""

import logging
import threading
from collections import deque
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass

from robertnlp_allennlp.errors import UserError

logger = logging.getLogger(__name__)

# An item waits while so many are under way that are within this factor of its size. That bounds
# the memory, and still lets no item wait for one that is much larger.
MOST_ALIKE, ALIKE = 2, 4


class QueueFull(Exception):
    """As many items are waiting as may."""


@dataclass
class _Task[Item, Result]:
    entries: list[tuple[Item, Future[Result]]]
    size: int
    slices: Generator[None, None, Sequence[Result]]


class Batcher[Item, Result]:
    """Calls `work` on batches of submitted items, from a single thread.

    `work` is a generator that yields after each slice of its work, and returns the results.
    Between two slices, newly arrived items get a turn, and so does one other batch.

    Nothing waits for company: an item that finds the thread idle starts at once. The sizes in a
    batch add up to at most `batch_size`, unless it is one item. If a batch fails, its halves are
    tried apart, so that only the item at fault gets the error.
    """

    def __init__(
        self,
        work: Callable[[Sequence[Item]], Generator[None, None, Sequence[Result]]],
        *,
        size: Callable[[Item], int],
        batch_size: int,
        max_waiting: int,
    ) -> None:
        self._work, self._size = work, size
        self._batch_size, self._max_waiting = batch_size, max_waiting
        self._waiting: list[tuple[Item, Future[Result]]] = []
        self._started: deque[_Task[Item, Result]] = deque()
        self._changed = threading.Condition()
        self._closed = False
        threading.Thread(target=self._serve, name="batcher", daemon=True).start()

    def submit(self, item: Item) -> Future[Result]:
        """Cancelling the future frees its place, or ends its work after the slice at hand."""
        future: Future[Result] = Future()
        with self._changed:
            self._waiting = [entry for entry in self._waiting if not entry[1].cancelled()]
            if len(self._waiting) >= self._max_waiting:
                raise QueueFull
            self._waiting.append((item, future))
            self._changed.notify()
        return future

    def close(self) -> None:
        """Let the thread end once the waiting items are done."""
        with self._changed:
            self._closed = True
            self._changed.notify()

    def _serve(self) -> None:
        while self._wait():
            if batch := self._take():
                self._advance(self._task(batch))
            if self._started:
                self._advance(self._started.popleft())

    def _wait(self) -> bool:
        with self._changed:
            self._changed.wait_for(lambda: self._waiting or self._started or self._closed)
            return bool(self._waiting or self._started)

    def _take(self) -> list[tuple[Item, Future[Result]]]:
        """The earliest items that may start, as far as they fit into one batch."""
        batch: list[tuple[Item, Future[Result]]] = []
        room = self._batch_size
        with self._changed:
            waiting, self._waiting = self._waiting, []
            for item, future in (entry for entry in waiting if not entry[1].cancelled()):
                size = self._size(item)
                alike = sum(size / ALIKE < task.size < size * ALIKE for task in self._started)
                if size <= room or (not batch and alike < MOST_ALIKE):
                    batch.append((item, future))
                    room -= size
                else:
                    self._waiting.append((item, future))
        return batch

    def _task(self, batch: list[tuple[Item, Future[Result]]]) -> _Task[Item, Result]:
        items = [item for item, _ in batch]
        return _Task(batch, sum(map(self._size, items)), self._work(items))

    def _advance(self, task: _Task[Item, Result]) -> None:
        entries = task.entries
        if all(future.cancelled() for _, future in entries):
            return
        try:
            next(task.slices)
        except StopIteration as finished:
            for (_, future), result in zip(entries, finished.value, strict=True):
                if future.set_running_or_notify_cancel():
                    future.set_result(result)
        except Exception as error:
            if len(entries) > 1:
                if not isinstance(error, UserError):
                    logger.warning("a batch failed, and is tried in halves: %r", error)
                self._advance(self._task(entries[: len(entries) // 2]))
                self._advance(self._task(entries[len(entries) // 2 :]))
            elif entries[0][1].set_running_or_notify_cancel():
                entries[0][1].set_exception(error)
        else:
            self._started.append(task)
