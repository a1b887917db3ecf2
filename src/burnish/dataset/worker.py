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
from pathlib import Path
from typing import Any, NoReturn

from burnish.dataset.colmap import Colmap
from burnish.dataset.job import Job, Loaded, Outcome, Ready, Warm
from burnish.dataset.layouts import Layout, Nerf, Nerfstudio, WebDataset
from burnish.dataset.notes import noting, route_warnings
from burnish.dataset.pictures import is_empty
from burnish.dataset.settings import Settings
from burnish.dataset.staging import Stage, stage_model
from burnish.errors import BurnishError, DeviceError
from burnish.rendering import Frame, Renderer

_LAYOUTS = {"nerfstudio": Nerfstudio, "nerf": Nerf, "colmap": Colmap, "webdataset": WebDataset}
_WAITING_FRAMES_A_THREAD = 4
_SWITCH_SECONDS = (
    0.0005  # every call to the device gives up the GIL, and would wait 5 ms to get it back from the loader
)
_IDLE_SECONDS = 300  # then it gives its memory back; a cluster's worker outlives a client that was killed


class Worker:
    def __init__(self, channel: Any, settings: Settings, scratch: Path, device: str | None, threads: int) -> None:
        self.channel, self.sending = channel, threading.Lock()
        self.settings, self.scratch = settings, scratch
        self.renderer = Renderer(device=device)
        self.loader, self.encoders = ThreadPoolExecutor(1), ThreadPoolExecutor(threads)
        self.most_waiting = _WAITING_FRAMES_A_THREAD * threads
        self.is_warm = False

    def send(self, message: Ready | Warm | Loaded | Outcome) -> None:
        with self.sending:
            pickle.dump(message, self.channel)
            self.channel.flush()

    def load(self, outcome: Outcome) -> Stage | None:
        try:
            with _timed(outcome.seconds, "load"):
                return stage_model(outcome.job.source, outcome.job.name, self.settings)
        except Exception as error:
            outcome.reason = _reason(error)
            return None
        finally:
            self.send(Loaded(outcome.job))

    def finish(self, outcome: Outcome, loading: Future[Stage | None]) -> None:
        """Render a model and report. Any other error than these may have spoilt the device, so it ends the process."""
        if stage := loading.result():
            outcome.scratch = str(self.scratch / f"{os.getpid()}-{secrets.token_hex(6)}")
            outcome.record = stage.record
            try:
                layout = _LAYOUTS[self.settings.format](Path(outcome.scratch), stage, self.settings)
                with noting(stage.scene.warnings):
                    self.render(outcome, stage, layout)
                layout.finish()
                outcome.views, outcome.bytes = len(stage.cameras), layout.bytes
            except DeviceError:
                raise
            except BurnishError as error:
                outcome.reason = _reason(error)
            except OSError as error:
                outcome.reason = f"cannot write to {self.scratch.parent}: {error.strerror}"
                outcome.is_fatal = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EROFS)
            outcome.warnings = list(dict.fromkeys(stage.scene.warnings))
        self.send(outcome)

    def render(self, outcome: Outcome, stage: Stage, layout: Layout) -> None:
        def encode(index: int, frame: Frame) -> tuple[Any, bool, float]:
            start = time.perf_counter()
            empty = is_empty(frame, stage.scene, self.settings.image_format)
            return layout.encode(index, frame), empty, time.perf_counter() - start

        def keep_oldest() -> None:
            encoded, empty, seconds = waiting.popleft().result()
            outcome.seconds["encode"] = outcome.seconds.get("encode", 0) + seconds
            empties.append(empty)
            with _timed(outcome.seconds, "encode"):
                layout.keep(encoded)

        waiting: deque[Future[tuple[Any, bool, float]]] = deque()
        empties: list[bool] = []
        options = self.settings.render_options() | {"passes": sorted(layout.passes)}
        try:
            frames = self.renderer.render_views(stage.scene, stage.cameras, **options)
            for index in range(len(stage.cameras)):
                with _timed(outcome.seconds, "render"):
                    frame = next(frames)
                if not self.is_warm:
                    self.is_warm = True
                    self.send(Warm(outcome.seconds["render"]))
                waiting.append(self.encoders.submit(encode, index, frame))
                if len(waiting) >= self.most_waiting:
                    keep_oldest()
            while waiting:
                keep_oldest()
        finally:
            for unfinished in waiting:  # after an error, nothing may still be writing when the files are removed
                unfinished.exception()
        if any(empties):
            count, first = sum(empties), empties.index(True)
            stage.scene.warnings.append(f"empty picture in {count} of {len(empties)} views, first in view {first}")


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
                job: Job = pickle.load(sys.stdin.buffer)
                outcome = Outcome(job, worker.renderer.adapter)
                accepted.put((outcome, worker.loader.submit(worker.load, outcome)))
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
