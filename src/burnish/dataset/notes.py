"""Send each warning to the model that caused it, although two are in hand at once."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from burnish.errors import BurnishWarning

_thread = threading.local()


def route_warnings() -> None:
    """From now on, this process's warnings go to `noting` lists and nowhere else."""

    def note(message: Warning | str, category: type[Warning], *_: Any, **__: Any) -> None:
        if issubclass(category, BurnishWarning):
            getattr(_thread, "notes", []).append(str(message))

    warnings.simplefilter("always", BurnishWarning)
    warnings.showwarning = note


@contextmanager
def noting(notes: list[str]) -> Iterator[list[str]]:
    """Add this thread's warnings to `notes`."""
    outer = getattr(_thread, "notes", [])
    _thread.notes = notes
    try:
        yield notes
    finally:
        _thread.notes = outer
