"""One browser tab's socket, with a working copy of its scene, patch and models.

The page sends `{id, name, options}`. The answer is `{id, result}` or `{id, error}`, perhaps after some
`{id, progress}`. News that nobody asked for is `{event, result}`. A result that has a `file` goes as binary:
the length of the JSON in four bytes, the JSON, then the file.

The page owns the tab's state, because only the page outlasts both a socket and the server. So a message that follows
a change also has `work`, which the page stores, and hands to `restore` on its next socket.
"""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import Any

import msgspec
from aiohttp import WSMsgType, web

from burnish.errors import BurnishError, unknown
from burnish.studio import recipes
from burnish.studio.brdf_view import BrdfView
from burnish.studio.cost import CostModel
from burnish.studio.document import Document
from burnish.studio.folder import Folder, kind_of
from burnish.studio.scene_view import SceneView
from burnish.studio.viewport import report_progress
from burnish.studio.worker import Worker

_SECONDS_BETWEEN_LOOKS = 0.3


class _Call(msgspec.Struct):
    id: int
    name: str
    options: dict[str, Any] = {}


class Tab:
    def __init__(self, socket: web.WebSocketResponse, folder: Folder, first_file: str | None, worker: Worker) -> None:
        self._socket = socket
        costs = CostModel(worker.device.adapter.is_cpu)
        self._document = document = Document(folder, costs)
        self._scene = scene = SceneView(document, folder, worker, costs)
        self._brdf = brdf = BrdfView(folder, worker, costs)
        self._turn = asyncio.Lock()  # held while the tab's state changes
        self._running: dict[str, asyncio.Task[None]] = {}

        def start() -> dict[str, Any]:
            file = first_file and {"name": first_file, "kind": kind_of(first_file)}
            studio = {"first": file, "folder": str(folder.root), "device": str(worker.device.adapter)}
            return studio | scene.offers() | brdf.offers()

        self._changes_to_work: dict[str, Callable[..., Any]] = {
            "open": document.open,
            "restore": document.restore,
            "choose": document.choose,
            "new_patch": document.new_patch,
            "edit_patch": document.edit_patch,
            "save_patch": document.save_patch,
            "edit_material": document.edit_material,
            "hide": document.hide,
        }
        off_the_device: dict[str, Any] = self._changes_to_work | {
            "start": start,
            "files": lambda under: Folder(folder.path(under)).listing(),
            "objects": document.objects,
            "material": document.material,
            "environment": scene.builder.load_environment,
            "recipe": scene.recipe,
        }
        # These run one after another, in the order sent.
        self._in_turn: dict[str, Callable[..., Awaitable[Any]]] = {
            name: partial(asyncio.to_thread, function) for name, function in off_the_device.items()
        } | {"model": brdf.choose_model, "cancel": self._cancel}
        # These only read, and run side by side. A new call drops an unfinished one of the same name.
        self._newest_only: dict[str, Callable[..., Awaitable[Any]]] = {
            "picture": scene.picture,
            "export": scene.export,
            "pick": scene.pick,
            "outline": scene.outline,
            "lit_object": brdf.lit_object,
            "lobes": brdf.lobes,
            "albedos": brdf.albedos,
            "idle_parameters": brdf.idle_parameters,
            "laws": brdf.laws,
        }

    async def serve(self) -> None:
        calls = asyncio.Queue[_Call]()
        tasks = [asyncio.create_task(self._watch_files()), asyncio.create_task(self._take_each(calls))]
        try:
            async for message in self._socket:
                if message.type is not WSMsgType.TEXT:
                    continue
                call = msgspec.json.decode(message.data, type=_Call)
                if call.name == "hurry":  # a newer edit is waiting, so this must not wait its turn
                    await self._answer(call, self._hurry)
                else:
                    calls.put_nowait(call)
        except msgspec.DecodeError as error:
            await self._socket.close(code=1007, message=str(error)[:60].encode())
        finally:
            await self._hurry()
            for task in (*tasks, *self._running.values()):
                task.cancel()
            self._scene.close()
            self._brdf.close()

    async def _hurry(self) -> None:
        if self._document.editor:
            self._document.editor.evaluation.stop()

    async def _take_each(self, calls: asyncio.Queue[_Call]) -> None:
        while True:
            await self._take(await calls.get())

    async def _take(self, call: _Call) -> None:
        if call.name in self._newest_only:
            await self._cancel(call.name)
            self._running[call.name] = asyncio.create_task(self._answer(call, self._newest_only[call.name]))
            await asyncio.sleep(0)  # let it start: a task that is cancelled before then would never answer
        elif call.name in self._in_turn:
            async with self._turn:
                await self._answer(call, self._in_turn[call.name])
        else:
            error = unknown("call", call.name, [*self._in_turn, *self._newest_only])
            await self._send({"id": call.id, "error": str(error)})

    async def _cancel(self, name: str) -> None:
        if stale := self._running.get(name):
            stale.cancel()

    async def _answer(self, call: _Call, handler: Callable[..., Awaitable[Any]]) -> None:
        report_progress.set(lambda share: self._send({"id": call.id, "progress": share}))
        try:
            answer = {"result": await handler(**call.options)}
            if call.name in self._changes_to_work:
                answer |= self._work()
        except asyncio.CancelledError:
            await self._send({"id": call.id, "result": None})
            raise
        except BurnishError as error:
            answer = {"error": str(error)}
        except Exception as error:  # a bug of ours must not take the tab's work with it
            logging.getLogger(__name__).exception("the call %r failed", call.name)
            answer = {"error": f"Something went wrong in Burnish: {type(error).__name__}: {error}"}
        await self._send({"id": call.id} | answer)

    def _work(self) -> dict[str, Any]:
        """With changes by hand as a `script`, which the page can offer for download while the server is away."""
        script = recipes.scene_script(self._document) if self._document.shown.overrides else None
        return {"work": msgspec.to_builtins(self._document.work) | {"script": script}}

    async def _send(self, message: dict[str, Any]) -> None:
        result = message.get("result")
        file = result.pop("file", None) if isinstance(result, dict) else None
        try:
            text = msgspec.json.encode(message)
        except UnicodeEncodeError:
            text = msgspec.json.encode(_legible(msgspec.to_builtins(message)))
        with suppress(ConnectionError):  # the tab has closed
            if file is None:
                await self._socket.send_frame(text, WSMsgType.TEXT)
            else:
                await self._socket.send_bytes(len(text).to_bytes(4) + text + file)

    async def _watch_files(self) -> None:
        while True:
            await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)
            async with self._turn:
                try:
                    await self._catch_up()
                except Exception:  # as in `_answer`; later saves must still be noticed
                    logging.getLogger(__name__).exception("reloading failed")

    async def _catch_up(self) -> None:
        if state := await asyncio.to_thread(self._document.catch_up):
            await self._send({"event": "piece", "result": state} | self._work())
        if self._scene.builder.environment_changed():
            await self._send({"event": "environment", "result": None})
        for model in await self._brdf.reload_saved():
            await self._send({"event": "model", "result": model})


def _legible(value: Any) -> Any:
    """With `?` for what UTF-8 cannot hold, which a name on disk or in a model may have."""
    if isinstance(value, dict):
        return {_legible(key): _legible(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_legible(item) for item in value]
    return value.encode(errors="replace").decode() if isinstance(value, str) else value
