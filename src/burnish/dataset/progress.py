"""Tell the user how a run is going, and how it went."""

import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path

from burnish.dataset.manifest import Row

_SECONDS_BETWEEN_LOG_LINES = 30


@dataclass
class DatasetSummary:
    """What one call did. `stage_seconds` are summed over threads, so together they exceed `seconds`."""

    manifest: Path
    ok: int = 0
    skipped: int = 0  # done by an earlier run
    failed: dict[str, str] = field(default_factory=dict)  # the reason, by source
    warned: int = 0
    views: int = 0
    bytes: int = 0
    seconds: float = 0.0
    stage_seconds: dict[str, float] = field(default_factory=lambda: dict.fromkeys(("load", "render", "encode"), 0.0))
    adapters: Counter[str] = field(default_factory=Counter)  # how many models each rendered

    def __str__(self) -> str:
        counts = f"{self.ok} ok ({self.warned} with warnings), {len(self.failed)} failed, {self.skipped} done before"
        lines = [f"Models: {counts}. See {self.manifest}"]
        if self.views:
            busy = sum(self.stage_seconds.values())
            stages = (f"{name} {seconds:.1f} s ({seconds / busy:.0%})" for name, seconds in self.stage_seconds.items())
            lines += [
                f"{self.views:,} views, {self.bytes / 1e6:,.1f} MB, in {self.seconds:.1f} s: "
                f"{self.views / self.seconds:,.1f} views/s on {', '.join(self.adapters)}",
                f"Time by stage, summed over threads: {', '.join(stages)}",
            ]
        return "\n".join(lines)


def count_row(summary: DatasetSummary, row: Row, seconds: dict[str, float]) -> None:
    for stage, spent in seconds.items():
        summary.stage_seconds[stage] += spent
    if row["status"] == "failed":
        summary.failed[row["source"] + (f" (part {row['part']})" if row.get("part") else "")] = row["reason"]
        return
    summary.ok += 1
    summary.warned += bool(row["warnings"])
    summary.views += row["views"]
    summary.bytes += row["bytes"]
    summary.adapters[row["adapter"]] += 1


@contextmanager
def showing_progress(summary: DatasetSummary, total: int) -> Iterator[Callable[[Row], None]]:
    """Yield a function to call after each model. A terminal gets a bar, and a log gets a line now and then."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn

    start, console = time.monotonic(), Console(stderr=True)
    logged_at = start - _SECONDS_BETWEEN_LOG_LINES

    def show(row: Row) -> None:
        nonlocal logged_at
        done, now = summary.ok + len(summary.failed), time.monotonic()
        left = timedelta(seconds=round((now - start) / done * (total - done)))
        status = f"{done:,}/{total:,} models, {summary.views / (now - start):,.1f} views/s, {left} left"
        bar.update(task, completed=done, description=status)
        if row["status"] == "failed":
            reason = row["reason"].removeprefix(f"{row['source']}: ")
            print(f"failed: {row['source']}: {reason}", file=sys.stderr)
        if not console.is_terminal and now - logged_at >= _SECONDS_BETWEEN_LOG_LINES:
            print(status, file=sys.stderr)
            logged_at = now

    columns = BarColumn(), TextColumn("{task.description}")
    with Progress(*columns, console=console, disable=not console.is_terminal, transient=True) as bar:
        task = bar.add_task(f"0/{total:,} models", total=total)
        yield show
