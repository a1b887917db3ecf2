"""Progress and the time left: a bar in a terminal, and a line now and then in a log."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

Report = Callable[[float, float], None]  # how much is done, and of how much

_SECONDS_BETWEEN_LINES = 5


@contextmanager
def progress(title: str) -> Iterator[Report]:
    if not sys.stderr.isatty():
        yield _lines(title)
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(title, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def _lines(title: str) -> Report:
    start = last = time.monotonic()
    done_at_start = 0.0

    def report(done: float, total: float) -> None:
        nonlocal start, last, done_at_start
        now = time.monotonic()
        if not done_at_start and done < total / 100:  # the time so far went on compiling, so it tells nothing
            start, last, done_at_start = now, now, done
        if done_at_start < done < total and now - last >= _SECONDS_BETWEEN_LINES:
            last, left = now, timedelta(seconds=round((now - start) * (total - done) / (done - done_at_start)))
            print(f"{title}: {done / total:.0%}, {left} left", file=sys.stderr, flush=True)
            start, done_at_start = (start + now) / 2, (done_at_start + done) / 2  # recent work counts most

    return report
