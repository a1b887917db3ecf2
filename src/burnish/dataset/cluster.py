"""Run the same jobs on Dask distributed. Each Dask thread keeps one worker process, so time limits hold there too."""

import secrets
import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from burnish.dataset.job import Job, Outcome
from burnish.dataset.pool import Pool
from burnish.dataset.settings import Settings
from burnish.errors import BurnishError

_SECONDS_TO_CONNECT = 10
_MOST_SUBMITTED = 4096  # a scheduler slows down with a million tasks

_pools: dict[tuple[str, int], Pool] = {}  # on a Dask worker, by run and thread


class Cluster:
    """Connects at once, so that a wrong address is refused before anything is written."""

    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise BurnishError("--scheduler needs Dask: install Burnish with its `cluster` extra") from None
        try:
            self._client: Any = Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
        except (OSError, ValueError) as error:
            raise BurnishError(f"cannot reach a Dask scheduler at {address}: {error}") from None
        self._token = secrets.token_hex(8)
        self._submitted: dict[Any, Job] = {}

    def run(
        self, jobs: Sequence[Job], settings: Settings, scratch: Path, device: str | None, timeout: float
    ) -> Iterator[Outcome]:
        from distributed import KilledWorker, as_completed

        def submit(count: int) -> None:
            for job in islice(waiting, count):
                task = _Task(self._token, job, settings, scratch, device, timeout)
                future = self._client.submit(task, key=f"burnish-{self._token}-{job.name}")
                self._submitted[future] = job
                running.add(future)

        waiting, running = iter(jobs), as_completed(loop=self._client.loop)
        submit(_MOST_SUBMITTED)
        for future in running:
            job = self._submitted.pop(future)
            try:
                outcome = future.result()
            except KilledWorker:
                outcome = Outcome(job, reason="several Dask workers died while they had this model")
            except BurnishError:
                raise
            except Exception as error:
                raise BurnishError(f"the Dask cluster stopped: {type(error).__name__}: {error}") from error
            future.release()
            submit(1)
            yield outcome

    def stop(self) -> None:
        """Drop the jobs that are left, and end this run's worker processes."""
        with suppress(Exception):  # the cluster may be what failed
            self._client.cancel(list(self._submitted))
            self._client.run(_close_pools, self._token, on_error="ignore")

    def close(self) -> None:
        self._client.close()


class _Task:
    """One job. A class rather than arguments, which Dask would search for tasks and rebuild."""

    def __init__(self, token: str, job: Job, settings: Settings, scratch: Path, device: str | None, timeout: float):
        self.token, self.job, self.scratch = token, job, scratch
        self.pool_arguments = settings, scratch, [device], timeout

    def __call__(self) -> Outcome:
        if not self.scratch.is_dir():
            raise BurnishError(f"a Dask worker cannot see {self.scratch.parent}; all must share one file system")
        key = self.token, threading.get_ident()
        if key not in _pools:
            _pools[key] = Pool(*self.pool_arguments)
        return next(_pools[key].run([self.job]), Outcome(self.job, reason="the run was stopped"))


def _close_pools(token: str) -> None:
    for key in list(_pools):
        if key[0] == token:
            _pools.pop(key).close()
