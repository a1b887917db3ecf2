"""A worker process. One thread loads the next model, one renders, and several encode."""

import errno
import os
import pickle
import queue
import secrets
import sys
import threading
import time
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, NoReturn

from burnish.dataset.faults import Faults
from burnish.dataset.job import Job, Loaded, Outcome, Ready, Warm
from burnish.dataset.layouts import LAYOUTS, Layout
from burnish.dataset.moves import fingerprint
from burnish.dataset.notes import noting, route_warnings
from burnish.dataset.pool import Device, chosen_device
from burnish.dataset.settings import Settings
from burnish.dataset.staging import Shot, Stage
from burnish.errors import BurnishError, DeviceError
from burnish.rendering import Frame, Renderer
from burnish.scene import Camera, Scene

_WAITING_FRAMES_A_THREAD = 4
# Every call to the device gives up the GIL, and would wait 5 ms to get it back from the loader.
_SWITCH_SECONDS = 0.0005
_IDLE_SECONDS = 300  # then it gives its memory back; a cluster's worker outlives a client that was killed


class Worker:
    def __init__(self, channel: Any, settings: Settings, scratch: Path, device: Device, threads: int) -> None:
        self.channel, self.sending = channel, threading.Lock()
        self.settings, self.scratch = settings, scratch
        self.renderer = Renderer(device=chosen_device(device))
        self.loader, self.encoders = ThreadPoolExecutor(1), ThreadPoolExecutor(threads)
        self.most_waiting = _WAITING_FRAMES_A_THREAD * threads
        self.is_warm = False

    def send(self, message: Ready | Warm | Loaded | Outcome) -> None:
        with self.sending:
            pickle.dump(message, self.channel)
            self.channel.flush()

    def load(self, outcome: Outcome, job: Job) -> Stage | None:
        """The parts of a random patch share it, so they are staged by the thread that renders them."""
        try:
            return None if job.reading.is_random else self.stage(outcome, job)
        finally:
            self.send(Loaded(outcome.job))

    def stage(self, outcome: Outcome, job: Job) -> Stage | None:
        try:
            with _timed(outcome.seconds, "load"):
                outcome.record["fingerprint"] = fingerprint(job.source)
                return Stage(job, self.settings)
        except Exception as error:
            outcome.reason = _reason(error)
            return None

    def accept(self, job: Job) -> tuple[Outcome, Future[Stage | None]]:
        outcome = Outcome(job.without_scene(), self.renderer.adapter)
        return outcome, self.loader.submit(self.load, outcome, job)

    def finish(self, outcome: Outcome, loading: Future[Stage | None]) -> None:
        """Render a model and report. Any other error than these may have spoilt the device, so it ends the process."""
        stage = loading.result()
        if outcome.job.reading.is_random:
            stage = self.stage(outcome, outcome.job)
        if stage:
            outcome.scratch = str(self.scratch / f"{os.getpid()}-{secrets.token_hex(6)}")
            outcome.record |= stage.record
            try:
                layout = LAYOUTS[self.settings.format](Path(outcome.scratch), stage, self.settings)
                with noting(stage.warnings):
                    self.render(outcome, stage, layout)
                with _timed(outcome.seconds, "encode"):
                    layout.finish()
                outcome.views, outcome.bytes = stage.count, layout.bytes
                outcome.record |= layout.row
            except DeviceError:
                raise
            except BurnishError as error:
                outcome.reason = _reason(error)
            except OSError as error:
                outcome.reason = f"cannot write to {self.scratch.parent}: {error.strerror}"
                outcome.is_fatal = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EROFS)
            outcome.warnings = list(dict.fromkeys(stage.warnings))
        self.send(outcome)

    def render(self, outcome: Outcome, stage: Stage, layout: Layout) -> None:
        def encode(index: int, frame: Frame) -> tuple[Any, float]:
            start = time.perf_counter()
            return layout.encode(index, frame), time.perf_counter() - start

        def keep_oldest() -> None:
            encoded, seconds = waiting.popleft().result()
            outcome.seconds["encode"] = outcome.seconds.get("encode", 0) + seconds
            with _timed(outcome.seconds, "encode"):
                layout.keep(encoded)

        waiting: deque[Future[tuple[Any, float]]] = deque()
        faults, pictures = Faults(self.settings), self.pictures(stage, layout)
        try:
            for _ in range(stage.count):
                with _timed(outcome.seconds, "render"):
                    shot, frame = next(pictures)
                    faults.look_at(shot, frame)
                if not self.is_warm:
                    self.is_warm = True
                    self.send(Warm(outcome.seconds["render"]))
                waiting.append(self.encoders.submit(encode, shot.index, frame))
                if len(waiting) >= self.most_waiting:
                    keep_oldest()
            while waiting:
                keep_oldest()
        finally:
            for unfinished in waiting:  # after an error, nothing may still be writing when the files are removed
                unfinished.exception()
        stage.warnings += faults.warnings(stage.count)

    def pictures(self, stage: Stage, layout: Layout) -> Iterator[tuple[Shot, Frame]]:
        def steps(take: Iterator[Shot]) -> Iterator[tuple[Scene, Camera]]:
            for shot in take:
                layout.note(shot, self.renderer)
                # The scene will have been edited for other shots by the time that this one's picture is looked at.
                ahead.append(shot if stage.is_still else replace(shot, scene=replace(shot.scene)))
                yield shot.scene, shot.camera

        ahead: deque[Shot] = deque()  # given to the renderer, and not yet back
        options = self.settings.render_options() | {"passes": sorted(layout.passes)}
        for take in stage.takes():
            if stage.is_still:
                frames = self.renderer.render_views(stage.scene, [camera for _, camera in steps(take)], **options)
            else:
                frames = self.renderer.render_frames(steps(take), **options)
            yield from ((ahead.popleft(), frame) for frame in frames)


@contextmanager
def _timed(seconds: dict[str, float], stage: str) -> Iterator[None]:
    start = time.perf_counter()
    yield
    seconds[stage] = seconds.get(stage, 0) + time.perf_counter() - start


def _reason(error: BaseException) -> str:
    return " ".join((str(error) if isinstance(error, BurnishError) else f"{type(error).__name__}: {error}").split())


def _serve(channel: Any) -> None:
    def take_jobs() -> None:
        try:
            while True:
                accepted.put(worker.accept(pickle.load(sys.stdin.buffer)))
        finally:
            os._exit(0)  # the pipe closed: the run is over, or was killed

    route_warnings()
    sys.setswitchinterval(_SWITCH_SECONDS)
    worker = Worker(channel, *pickle.load(sys.stdin.buffer))
    accepted: queue.SimpleQueue[tuple[Outcome, Future[Stage | None]]] = queue.SimpleQueue()
    threading.Thread(target=take_jobs).start()
    worker.send(Ready(worker.renderer.adapter))
    while True:
        worker.finish(*accepted.get(timeout=_IDLE_SECONDS))


def main() -> NoReturn:
    channel = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a library prints must not get into the messages
    try:
        _serve(channel)
    except BaseException as error:
        print(_reason(error), file=sys.stderr, flush=True)
    finally:
        os._exit(1)
