"""How many samples to take next, and what to tell the user meanwhile."""

import math
import time
from collections.abc import Iterator

from burnish.rendering.options import Options

_LONGEST_PASS = 1.0  # seconds between a progressive render's pictures, if a sample takes less


class Schedule:
    """A pass gives every pixel the same further samples, so a picture may be taken after any of them."""

    def __init__(self, options: Options, pixels: int, is_progressive: bool) -> None:
        self._samples, self._progress = options.samples, options.progress
        self._limit = math.inf if options.time_limit is None else options.time_limit
        self._is_one_pass = not is_progressive and options.time_limit is None
        self._longest_pass = _LONGEST_PASS if is_progressive else math.inf
        self._started = time.perf_counter()
        self._paths, self._total = 0, pixels * options.samples
        self.upcoming = range(options.samples if self._is_one_pass else 1)  # empty after the last pass

    def passes(self) -> Iterator[range]:
        """Call `end_pass` after each."""
        if self._progress is not None:
            self._progress(0, self._total)
        while self.upcoming:
            self._pass_started = time.perf_counter()
            yield self.upcoming

    def end_pass(self) -> None:
        now, done = time.perf_counter(), self.upcoming.stop
        each = max(now - self._pass_started, 1e-6) / len(self.upcoming)
        left = self._limit - (now - self._started)
        # A pass may well take a third longer than the one before it suggests.
        more = min(done, self._samples - done, max(0.75 * left / each, left > each), max(self._longest_pass / each, 1))
        self.upcoming = range(done, done + int(more))
        if not self.upcoming and self._paths < self._total:
            self.count_paths(self._total - self._paths)

    def count_paths(self, ended: int) -> None:
        if ended and not self._paths:
            self._pass_started = time.perf_counter()  # compiling came before, and no later pass needs that
        self._paths += ended
        if self._progress is not None:
            spent = (time.perf_counter() - self._started) / max(self._limit, 1e-9)
            self._progress(max(self._paths, int(min(spent, 0.99) * self._total)), self._total)
