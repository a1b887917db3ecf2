"""The one thread that uses the device."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import TypeVar

from burnish.gpu import open_device

Result = TypeVar("Result")


class Worker:
    """Jobs are short and run in turn, so tabs share the device fairly. A job cancelled while it waits never runs."""

    def __init__(self, request: str | None = None) -> None:
        self.request = request
        self._thread = ThreadPoolExecutor(1, "device")
        self.device = self._thread.submit(open_device, request).result()

    async def run(self, job: Callable[[], Result]) -> Result:
        return await asyncio.wrap_future(self._thread.submit(self._locked, job))

    def leave(self, job: Callable[[], object]) -> None:
        """Queue a job that nobody waits for, unless the studio is stopping."""
        with suppress(RuntimeError):
            self._thread.submit(self._locked, job)

    def close(self) -> None:
        self._thread.shutdown(cancel_futures=True)

    def _locked(self, job: Callable[[], Result]) -> Result:
        with self.device.lock:
            return job()
