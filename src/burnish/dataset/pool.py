"""Keep worker processes busy, and see that a crash or a hang costs one model at most."""

import os
import queue
import warnings
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from time import monotonic
from typing import Any

from burnish.dataset.job import Job, Loaded, Outcome, Ready, Warm
from burnish.dataset.process import WorkerProcess
from burnish.dataset.settings import Settings
from burnish.errors import BurnishWarning, DeviceError
from burnish.gpu.adapters import adapters, choose, gpus

_SECONDS_TO_START = 300
# A new worker's first frame is not its model's fault. If it counted, a short limit would end one worker after another.
_SECONDS_TO_WARM_UP = 60
_FAILED_STARTS_ALLOWED = 3
_LONGEST_WAIT = 1.0
_MOST_WORKERS_A_GPU = 8
_MOST_ENCODERS = 8

Device = str | tuple[str, int] | None  # a request, or one for several devices with the worker's number on its machine


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def plan_workers(device: str | int | None, workers: int | None) -> list[str]:
    """The device of each worker. `device` is one request, several with commas between, or `all` for every GPU."""
    if str(device).strip().lower() == "all":
        chosen = gpus() or [choose("gpu")]
    else:
        chosen = [choose(device)] if device is None else [choose(request) for request in str(device).split(",")]
    if workers is None and chosen[0].is_cpu:  # the software driver has a thread on every core already
        workers = max(1, core_count() // 4)
    elif workers is None:  # loading and encoding bound the rate, and one interpreter feeds about two cores
        workers = max(len(chosen), min(core_count() // 2, _MOST_WORKERS_A_GPU * len(chosen)))
    return [str(adapters().index(chosen[index % len(chosen)])) for index in range(workers)]


def chosen_device(device: Device) -> str | None:
    return plan_workers(device[0], device[1] + 1)[-1] if isinstance(device, tuple) else device


@dataclass(eq=False)
class _Slot:
    """A place for one worker. It renders `jobs[0]` while it loads `jobs[1]`."""

    device: Device
    process: WorkerProcess | None = None
    adapter: str | None = None  # known once the worker is ready
    jobs: deque[Job] = field(default_factory=deque)
    loading: Job | None = None
    deadline: float = 0.0
    is_warm: bool = False
    failed_starts: int = 0

    @property
    def is_starting(self) -> bool:
        return self.process is not None and self.adapter is None

    @property
    def is_late(self) -> bool:
        is_warming_up = not self.is_warm and self.jobs and self.loading != self.jobs[0]
        return monotonic() >= self.deadline + (_SECONDS_TO_WARM_UP if is_warming_up else 0)


class Pool:
    def __init__(self, settings: Settings, scratch: Path, devices: Iterable[Device], timeout: float) -> None:
        self._settings, self._scratch, self._timeout = settings, scratch, timeout
        self._slots = [_Slot(device) for device in devices]
        self._events: queue.SimpleQueue[tuple[Any, Any]] = queue.SimpleQueue()
        self._waiting: deque[Job] = deque()
        self._suspects: set[Job] = set()  # were in a worker that died; each gets one more try, alone

    def run(self, jobs: Iterable[Job]) -> Iterator[Outcome]:
        """One outcome for each job, as they finish."""
        self._waiting.extend(jobs)
        sharing = max(1, min(len(self._slots), len(self._waiting)))
        encoders = min(_MOST_ENCODERS, 2 * core_count() // sharing) or 1  # to use the cores of workers that are loading
        while self._waiting or any(slot.jobs for slot in self._slots):
            if self._events.empty():  # news first: a worker that seems late may have answered
                yield from self._stop_the_late()
                self._start_workers(encoders)
                self._hand_out_jobs()
            try:
                process, message = self._events.get(timeout=min(_LONGEST_WAIT, self._timeout))
            except queue.Empty:
                continue
            for slot in self._slots:
                if slot.process is process:
                    yield from self._hear(slot, message)

    def close(self) -> None:
        self._waiting.clear()
        for slot in self._slots:
            if slot.process:
                slot.process.kill()
        for slot in self._slots:
            self._vacate(slot)

    def _start_workers(self, encoders: int) -> None:
        free = sum(slot.process is not None and not slot.jobs for slot in self._slots)
        vacant = [slot for slot in self._slots if slot.process is None]
        for slot in vacant[: max(0, len(self._waiting) - free)]:
            slot.process = WorkerProcess(self._events, self._settings, self._scratch, slot.device, encoders)
            slot.deadline = monotonic() + _SECONDS_TO_START

    def _hand_out_jobs(self) -> None:
        for slot in sorted(self._slots, key=lambda slot: len(slot.jobs)):
            if slot.process and slot.adapter and self._waiting and (not slot.jobs or self._may_load_ahead(slot)):
                if not slot.jobs:
                    slot.deadline = monotonic() + self._timeout
                slot.loading = self._waiting.popleft()
                slot.jobs.append(slot.loading)
                slot.process.send(slot.loading)

    def _may_load_ahead(self, slot: _Slot) -> bool:
        near_the_end = len(self._waiting) < len(self._slots)  # another worker may be free sooner
        innocent = self._suspects.isdisjoint((slot.jobs[0], self._waiting[0]))
        return len(slot.jobs) == 1 and slot.loading is None and innocent and not near_the_end

    def _hear(self, slot: _Slot, message: Ready | Warm | Loaded | Outcome | None) -> Iterator[Outcome]:
        if isinstance(message, Ready):
            slot.adapter, slot.is_warm, slot.failed_starts = message.adapter, False, 0
        elif isinstance(message, Warm):
            slot.is_warm = True
            slot.deadline += message.seconds
        elif isinstance(message, Loaded):
            slot.loading = None
        elif isinstance(message, Outcome):
            self._suspects.discard(slot.jobs.popleft())
            slot.deadline = monotonic() + self._timeout
            yield message
        elif slot.is_starting:
            self._count_failed_start(slot, self._vacate(slot))
        else:
            jobs, adapter, ending = list(slot.jobs), slot.adapter, self._vacate(slot)
            if jobs and jobs[0] in self._suspects:
                yield Outcome(jobs[0], adapter, f"its worker crashed twice: {ending}")
            else:
                self._retry_alone(jobs)

    def _stop_the_late(self) -> Iterator[Outcome]:
        for slot in self._slots:
            if not slot.is_late:
                continue
            if slot.is_starting:
                self._vacate(slot)
                raise DeviceError(f"a worker did not open its device within {_SECONDS_TO_START} s")
            if jobs := list(slot.jobs):
                adapter, other_was_loading = slot.adapter, slot.loading not in (None, jobs[0])
                self._vacate(slot)
                if other_was_loading:  # that one may be what held the interpreter
                    self._retry_alone(jobs)
                else:
                    self._waiting.extendleft(jobs[1:])
                    yield Outcome(jobs[0], adapter, f"timed out: past the time limit of {self._timeout:g} s")

    def _retry_alone(self, jobs: list[Job]) -> None:
        self._suspects.update(jobs)
        self._waiting.extendleft(reversed(jobs))

    def _count_failed_start(self, slot: _Slot, ending: str) -> None:
        """Go on without a worker that cannot start, as when one GPU of several is lost or full."""
        slot.failed_starts += 1
        if slot.failed_starts >= _FAILED_STARTS_ALLOWED:
            if len(self._slots) == 1:
                raise DeviceError(f"a worker could not start: {ending}")
            self._slots = [other for other in self._slots if other is not slot]
            warnings.warn(f"going on without a worker that could not start: {ending}", BurnishWarning, stacklevel=2)

    def _vacate(self, slot: _Slot) -> str:
        ending = slot.process.end() if slot.process else ""
        slot.process = slot.adapter = slot.loading = None
        slot.jobs.clear()
        return ending
