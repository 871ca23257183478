"""The pace at which one host is asked."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import UTC
from email.utils import parsedate_to_datetime

_REQUESTS_AT_ONCE = 4


class Refused(Exception):
    """Why a URL gives no article: a reason to count, and a detail."""

    def __init__(self, reason: str, detail: str | None = None) -> None:
        super().__init__(reason, detail)
        self.reason, self.detail = reason, detail


def seconds_to_wait(retry_after: str | None, now: float) -> float | None:
    """A Retry-After header, which is a number of seconds or a date. None if it is neither."""
    value = (retry_after or "").strip()
    if value.replace(".", "", 1).isdecimal():
        return float(value)
    try:
        moment = parsedate_to_datetime(value)
    except (ValueError, OverflowError):
        return None
    return max(0.0, moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() - now)


class Host:
    def __init__(self, delay: float, max_wait: float, slots: asyncio.Semaphore) -> None:
        self.delay = delay
        self._max_wait, self._slots = max_wait, slots
        self._own_slots = asyncio.Semaphore(_REQUESTS_AT_ONCE)
        self._queue = asyncio.Lock()
        self._last_start = self._paused_until = float("-inf")

    def pause(self, seconds: float) -> None:
        self._paused_until = max(self._paused_until, time.monotonic() + seconds)

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        """Wait until this host may be asked, without keeping a slot from the other hosts."""
        async with self._own_slots:
            async with self._queue:
                await self._take_slot()
                self._last_start = time.monotonic()
            try:
                yield
            finally:
                self._slots.release()

    async def _take_slot(self) -> None:
        while True:
            if (pause := self._paused_until - time.monotonic()) > self._max_wait:
                raise Refused("retry_later", f"the host asks for a pause of {pause:.0f} s")
            if (wait := self._wait()) > 0:
                await asyncio.sleep(wait)
                continue
            await self._slots.acquire()
            # Another reply may have paused the host while we waited for the slot.
            if self._wait() <= 0:
                return
            self._slots.release()

    def _wait(self) -> float:
        return max(self._last_start + self.delay, self._paused_until) - time.monotonic()
