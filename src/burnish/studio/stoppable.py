"""Python work that another thread can stop, as Ctrl+C stops the main thread's."""

import ctypes
import threading
import time
from collections.abc import Callable
from typing import TypeVar

Result = TypeVar("Result")

_SECONDS_SPARED = 0.5  # shorter work is left to finish, so that a dragged slider still gets its answers


class Stopped(BaseException):
    """Not an Exception, so that the work's own error handling lets it pass."""


class Stoppable:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._running: tuple[int, float] | None = None  # the thread, and since when

    def run(self, work: Callable[[], Result]) -> Result:
        """What `work` gives, unless it is `Stopped`."""
        try:
            self._running = threading.get_ident(), time.monotonic()
            return work()
        finally:
            with self._lock:
                self._running = None
            time.sleep(0)  # a stop that came at the last moment is raised here, and not in the caller

    def stop(self) -> None:
        with self._lock:
            if self._running and time.monotonic() - self._running[1] > _SECONDS_SPARED:
                ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(self._running[0]), ctypes.py_object(Stopped))
                self._running = None
