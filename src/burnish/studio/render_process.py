"""A renderer in its own process, for long pictures: a device cannot be interrupted, but a process can be ended."""

import asyncio
import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import IO, Any

from burnish.errors import BurnishError
from burnish.scene import Scene
from burnish.studio.pass_renderer import PassRenderer

# A stale picture of a scene that is already on the device gets this long to end, which saves putting it there again.
_SECONDS_OF_GRACE = 2.0


class RenderProcess:
    def __init__(self, device: str | None) -> None:
        self._device = device
        self._process: subprocess.Popen[bytes] | None = None
        self._scene: Scene | None = None  # that the process has drawn
        self._turn = asyncio.Lock()

    async def call(self, method: str, scene: Scene, *arguments: Any) -> Any:
        """What `PassRenderer.method(scene, *arguments)` gives. If this is cancelled, the work stops."""
        await self._turn.acquire()
        is_warm = scene is self._scene
        process = self._process = self._process or self._start()
        self._scene = scene if is_warm else None
        work = asyncio.create_task(asyncio.to_thread(_ask, process, (method, None if is_warm else scene, arguments)))
        work.add_done_callback(lambda _: self._turn.release())
        try:
            answer = await asyncio.shield(work)
        except asyncio.CancelledError:
            asyncio.get_running_loop().call_later(_SECONDS_OF_GRACE * is_warm, self._abandon, work)
            raise
        if isinstance(answer, BurnishError):
            self.close()
            raise answer
        self._scene = scene
        return answer

    def close(self) -> None:
        """End the process. The next call starts another."""
        process, self._process, self._scene = self._process, None, None
        if process:
            process.kill()
            asyncio.get_running_loop().run_in_executor(None, _reap, process)

    def close_if_idle(self) -> None:
        if not self._turn.locked():
            self.close()

    def _abandon(self, work: asyncio.Task[Any]) -> None:
        if not work.done():
            self.close()

    def _start(self) -> "subprocess.Popen[bytes]":
        command = [sys.executable, "-P", "-m", __name__, *filter(None, [self._device])]
        return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True)


def _ask(process: Any, request: object) -> Any:
    try:
        pickle.dump(request, process.stdin, pickle.HIGHEST_PROTOCOL)
        process.stdin.flush()
        return pickle.load(process.stdout)
    except (OSError, EOFError, ValueError, pickle.UnpicklingError):
        return BurnishError("the process that was drawing this scene has stopped, perhaps for lack of memory")


def _reap(process: "subprocess.Popen[bytes]") -> None:
    with suppress(OSError), process:  # leaving closes its pipes and waits
        pass


def _answer(renderer: PassRenderer, method: str, arguments: tuple[Any, ...], answers: IO[bytes]) -> None:
    try:
        answer = getattr(renderer, method)(*arguments)
    except Exception as error:
        answer = BurnishError(str(error) if isinstance(error, BurnishError) else f"{type(error).__name__}: {error}")
    pickle.dump(answer, answers, pickle.HIGHEST_PROTOCOL)
    answers.flush()


def _serve(device: str | None = None) -> None:
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a driver that prints must not spoil an answer
    if sys.platform != "win32":
        os.nice(10)  # sketches and other tabs come first
    # Drawing has its own thread, so that this one sees the studio go even in the middle of a picture.
    drawing, scene = ThreadPoolExecutor(1), None
    renderer = drawing.submit(PassRenderer, device).result()
    with suppress(EOFError, pickle.UnpicklingError):
        while True:
            method, sent, arguments = pickle.load(sys.stdin.buffer)
            scene = sent or scene
            drawing.submit(_answer, renderer, method, (scene, *arguments), answers)
    os._exit(0)


if __name__ == "__main__":
    _serve(*sys.argv[1:])
