"""Runs that share a dataset's folder. Each has a hidden scratch folder, which lists the jobs that it has claimed.

Callers hold the manifest's lock.
"""

import json
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from burnish.dataset.job import Job
from burnish.errors import BurnishError

_CLAIMS = "claims.json"


def scratch_folder(folder: Path, key: str) -> Path:
    return folder / f".{key}.partial"


@contextmanager
def running(scratch: Path) -> Iterator[None]:
    """Make the scratch folder, and show other runs that this one is alive."""
    lock = _lock_of(scratch)
    try:
        lock.acquire()
    except Timeout:
        raise BurnishError(f"another run is writing these models to {scratch.parent}") from None
    try:
        shutil.rmtree(scratch, ignore_errors=True)
        scratch.mkdir(exist_ok=True)
        yield
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
        lock.release()


def other_runs(scratch: Path) -> list[Path]:
    """The scratch folders of the other runs that are alive. Those of killed runs are removed."""
    alive = []
    for other in set(scratch.parent.glob(".shard*.partial")) - {scratch}:
        try:
            with _lock_of(other):
                shutil.rmtree(other, ignore_errors=True)
        except Timeout:
            alive.append(other)
    return alive


def claim(scratch: Path, jobs: Sequence[Job], is_numbered: bool) -> None:
    """Refuse jobs that another run has in hand, or whose names or numbers it has given to others."""
    marks = {f"name {job.name.casefold()}": job for job in jobs} | {f"{job.part} {job.source}": job for job in jobs}
    marks |= {f"number {job.number}": job for job in jobs if is_numbered}
    for other in other_runs(scratch):
        try:
            theirs = json.loads((other / _CLAIMS).read_bytes())
        except FileNotFoundError:  # it has not made its plan yet, or has just ended
            continue
        if shared := sorted({marks[mark].name for mark in theirs if mark in marks}):
            raise BurnishError(
                f"another run is writing {len(shared):,} of these models to {scratch.parent}, such as {shared[0]}. "
                "Wait for it to end, or give every run the same inputs and the same N in --shard I/N"
            )
    (scratch / _CLAIMS).write_text(json.dumps(list(marks)))


def _lock_of(scratch: Path) -> FileLock:
    return FileLock(scratch.with_suffix(".lock"), timeout=0)
