"""HTTP connections that are closed when nothing happens on them.

uvicorn times a connection out only between two requests. One that never finishes the head of a
request, or never reads its answer, would hold its place among the open ones for good.
"""

import asyncio

from uvicorn.protocols.http.h11_impl import H11Protocol

CHECK_SECONDS = 5  # an idle connection lasts between once and twice this long


class TimedProtocol(H11Protocol):
    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._progress: object = None
        self._check()

    def connection_lost(self, exc: Exception | None) -> None:
        self._next_check.cancel()
        super().connection_lost(exc)

    def _check(self) -> None:
        """Progress is a new request, or less of an answer left to send."""
        unsent = self.transport.get_write_buffer_size()
        is_working = self.cycle is not None and not self.cycle.response_complete and not unsent
        before, self._progress = self._progress, (self.cycle, is_working, unsent)
        self._next_check = self.loop.call_later(CHECK_SECONDS, self._check)
        if before == self._progress and not is_working:
            self.transport.abort()
