"""One thread that works on everything that came while it was busy, as one batch."""

import logging
import threading
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import Generic, TypeVar

from robertnlp_allennlp.errors import UserError

logger = logging.getLogger(__name__)

Item = TypeVar("Item")
Result = TypeVar("Result")


class QueueFull(Exception):
    """As many items are waiting as may."""


class Batcher(Generic[Item, Result]):
    """Calls `work` on batches of submitted items, from a single thread, in order of arrival.

    Nothing waits for company: an item that finds the thread idle starts at once. The sizes in a
    batch add up to at most `batch_size`, unless it is one item. If a batch fails, its halves are
    tried apart, so that only the item at fault gets the error.
    """

    def __init__(
        self,
        work: Callable[[Sequence[Item]], Sequence[Result]],
        *,
        size: Callable[[Item], int],
        batch_size: int,
        max_waiting: int,
    ) -> None:
        self._work, self._size = work, size
        self._batch_size, self._max_waiting = batch_size, max_waiting
        self._waiting: deque[tuple[Item, Future[Result]]] = deque()
        self._changed = threading.Condition()
        self._closed = False
        threading.Thread(target=self._serve, name="batcher", daemon=True).start()

    def submit(self, item: Item) -> Future[Result]:
        """Cancelling the future before its batch starts frees its place."""
        future: Future[Result] = Future()
        with self._changed:
            self._waiting = deque(entry for entry in self._waiting if not entry[1].cancelled())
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
            self._run(self._take())

    def _wait(self) -> bool:
        with self._changed:
            self._changed.wait_for(lambda: self._waiting or self._closed)
            return bool(self._waiting)

    def _take(self) -> list[tuple[Item, Future[Result]]]:
        batch: list[tuple[Item, Future[Result]]] = []
        room = self._batch_size
        with self._changed:
            while self._waiting and (not batch or self._size(self._waiting[0][0]) <= room):
                item, future = self._waiting.popleft()
                if future.set_running_or_notify_cancel():
                    batch.append((item, future))
                    room -= self._size(item)
        return batch

    def _run(self, batch: list[tuple[Item, Future[Result]]]) -> None:
        if not batch:
            return
        try:
            results = list(zip(batch, self._work([item for item, _ in batch]), strict=True))
        except Exception as error:
            if len(batch) == 1:
                batch[0][1].set_exception(error)
                return
            if not isinstance(error, UserError):
                logger.warning("a batch failed, and is tried in halves: %r", error)
        else:
            for (_, future), result in results:
                future.set_result(result)
            return
        self._run(batch[: len(batch) // 2])
        self._run(batch[len(batch) // 2 :])
