"""Run the same jobs on Dask distributed. Each Dask thread keeps one worker process, so time limits hold there too."""

import queue
import secrets
import socket
import threading
import warnings
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from time import monotonic
from typing import Any

from burnish.dataset.job import Job, Outcome
from burnish.dataset.pool import Pool
from burnish.dataset.settings import Settings
from burnish.errors import BurnishError, BurnishWarning, DeviceError

_SECONDS_TO_CONNECT = 10
_SECONDS_BETWEEN_LOOKS = 1.0
_SECONDS_BEFORE_SAYING = 3.0  # a worker that is being restarted is back sooner
_LEAST_SECONDS_TO_WAIT = 20.0
_MOST_SUBMITTED = 4096  # a scheduler slows down with a million tasks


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
        self._waiting: deque[Job] = deque()
        self._submitted: dict[Any, tuple[Job, set[str] | None]] = {}  # with the Dask workers that may take it
        self._finished: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._threads: dict[str, int] = {}  # of each usable Dask worker, by its address
        self._unfit: dict[str, str] = {}  # why each of the others is not
        self._last_seen_a_worker, self._has_said_so = monotonic(), False

    def run(
        self, jobs: Sequence[Job], settings: Settings, scratch: Path, device: str | None, timeout: float
    ) -> Iterator[Outcome]:
        self._waiting.extend(jobs)
        while self._waiting or self._submitted:
            try:
                self._look_at_workers(timeout)
                self._submit(_Run(self._token, settings, scratch, device, timeout, sorted(self._threads)))
                yield from self._collect(until=monotonic() + _SECONDS_BETWEEN_LOOKS)
            except BurnishError:
                raise
            except Exception as error:
                raise BurnishError(f"the Dask cluster stopped: {type(error).__name__}: {error}") from error

    def stop(self) -> None:
        """Drop the jobs that are left, and end this run's worker processes."""
        with suppress(Exception):  # the cluster may be what failed
            self._client.cancel(list(self._submitted))
            self._client.run(_end_run, self._token, on_error="ignore")

    def close(self) -> None:
        self._client.close()

    def _look_at_workers(self, timeout: float) -> None:
        present = self._client.nthreads()
        self._threads = {address: count for address, count in present.items() if address not in self._unfit}
        for future, (job, allowed) in list(self._submitted.items()):
            if allowed is not None and allowed.isdisjoint(self._threads) and not future.done():
                del self._submitted[future]
                future.cancel()
                self._waiting.appendleft(job)
        waited, patience = monotonic() - self._last_seen_a_worker, max(timeout, _LEAST_SECONDS_TO_WAIT)
        if self._threads:
            self._last_seen_a_worker, self._has_said_so = monotonic(), False
        elif present:
            raise DeviceError(f"no Dask worker can render. {self._unfit[min(present)]}")
        elif waited > patience:
            raise BurnishError(f"the Dask cluster has had no workers for {patience:g} s. The same command goes on")
        elif waited > _SECONDS_BEFORE_SAYING and not self._has_said_so:
            self._has_said_so = True
            message = f"the Dask cluster has no workers; waiting up to {patience:g} s (--timeout) for one"
            warnings.warn(message, BurnishWarning, stacklevel=2)

    def _submit(self, run: "_Run") -> None:
        """Dask can keep a job from a worker only by listing the others, and then those that join later are left out."""
        allowed = set(self._threads) if self._unfit else None
        # Jobs go in even with no workers, since an adaptive cluster starts them only for jobs.
        while self._waiting and allowed != set() and len(self._submitted) < _MOST_SUBMITTED:
            job = self._waiting.popleft()
            future = self._client.submit(_Task(run, job), key=f"burnish-{secrets.token_hex(12)}", workers=allowed)
            self._submitted[future] = job, allowed
            future.add_done_callback(self._finished.put)

    def _collect(self, until: float) -> Iterator[Outcome]:
        from distributed import KilledWorker

        while (self._submitted or not self._threads) and monotonic() < until:
            try:
                future = self._finished.get(timeout=max(0, until - monotonic()))
            except queue.Empty:
                return
            if future not in self._submitted:  # it was cancelled
                continue
            job, _ = self._submitted.pop(future)
            try:
                result = future.result()
            except KilledWorker:
                result = Outcome(job, reason="several Dask workers died while they had this model")
            future.release()
            if isinstance(result, Outcome):
                yield result
                continue
            self._waiting.appendleft(job)
            if result.address not in self._unfit:
                self._unfit[result.address] = result.reason
                warnings.warn(
                    f"going on without one of the Dask workers. {result.reason}", BurnishWarning, stacklevel=2
                )


@dataclass(frozen=True)
class _Run:
    token: str
    settings: Settings
    scratch: Path
    device: str | None
    timeout: float
    addresses: list[str]  # of the Dask workers, sorted, so that those of one machine are neighbours


@dataclass(frozen=True)
class _Unfit:
    """A Dask worker that can do none of the jobs."""

    address: str
    reason: str


@dataclass
class _Node:
    """What one Dask worker keeps for one run."""

    pools: dict[int, Pool] = field(default_factory=dict)  # by thread
    unfit: _Unfit | None = None


_nodes: dict[tuple[str, str], _Node] = {}  # by run and Dask worker
_numbering = threading.Lock()


class _Task:
    """One job. A class rather than arguments, which Dask would search for tasks and rebuild."""

    def __init__(self, run: _Run, job: Job) -> None:
        self.run, self.job = run, job

    def __call__(self) -> Outcome | _Unfit:
        from distributed import get_worker

        run, worker = self.run, get_worker()
        node = _nodes.setdefault((run.token, worker.address), _Node())
        if node.unfit:
            return node.unfit
        with _numbering:
            if (thread := threading.get_ident()) not in node.pools:
                rank = run.addresses.index(worker.address) if worker.address in run.addresses else 0
                device = None if run.device is None else (run.device, rank * worker.state.nthreads + len(node.pools))
                node.pools[thread] = Pool(run.settings, run.scratch, [device], run.timeout)
        if not run.scratch.is_dir():
            cause = f"it cannot see {run.scratch.parent}; all must share one file system"
        else:
            try:
                return next(node.pools[thread].run([self.job]), Outcome(self.job, reason="the run was stopped"))
            except DeviceError as error:
                cause = str(error)
        node.unfit = _Unfit(worker.address, f"{worker.name} at {worker.address} on {socket.gethostname()}: {cause}")
        return node.unfit


def _end_run(token: str) -> None:
    for key in list(_nodes):
        if key[0] == token:
            for pool in _nodes.pop(key, _Node()).pools.values():
                pool.close()
