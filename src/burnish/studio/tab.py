"""One browser tab: its own scene, patch and models, behind one socket.

The page sends `{id, name, options}`. The answer is `{id, result}` or `{id, error}`, perhaps after some
`{id, progress}`. News that nobody asked for is `{event, result}`. A result that has a `file` goes as binary:
the length of the JSON in four bytes, the JSON, then the file.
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
from burnish.studio.brdf_view import BrdfView
from burnish.studio.folder import Folder, kind_of
from burnish.studio.painter import report_progress
from burnish.studio.scene_view import SceneView
from burnish.studio.worker import Worker
from burnish.studio.workpiece import Workpiece

_SECONDS_BETWEEN_LOOKS = 0.3


class _Call(msgspec.Struct):
    id: int
    name: str
    options: dict[str, Any] = {}


class Tab:
    def __init__(self, socket: web.WebSocketResponse, folder: Folder, first_file: str | None, worker: Worker) -> None:
        self._socket = socket
        self._piece = piece = Workpiece(folder)
        self._scene = scene = SceneView(piece, folder, worker)
        self._brdf = brdf = BrdfView(folder, worker)
        self._turn = asyncio.Lock()  # held while the tab's state changes
        self._running: dict[str, asyncio.Task[None]] = {}

        def start() -> dict[str, Any]:
            file = first_file and {"name": first_file, "kind": kind_of(first_file)}
            return {"first": file, "device": str(worker.device.adapter)} | scene.offers() | brdf.offers()

        off_the_device: dict[str, Callable[..., Any]] = {
            "start": start,
            "files": lambda under: Folder(folder.path(under)).listing(),
            "open": piece.open,
            "new_patch": piece.new_patch,
            "edit_patch": piece.edit_patch,
            "save_patch": piece.save_patch,
            "material": piece.material,
            "edit_material": piece.edit_material,
            "environment": scene.load_environment,
            "recipe": scene.recipe,
        }
        # These run one after another, in the order sent.
        self._in_turn: dict[str, Callable[..., Awaitable[Any]]] = {
            name: partial(asyncio.to_thread, function) for name, function in off_the_device.items()
        } | {"model": brdf.choose_model}
        # These only read, and run side by side. A new call drops an unfinished one of the same name.
        self._newest_only: dict[str, Callable[..., Awaitable[Any]]] = {
            "picture": scene.picture,
            "export": scene.export,
            "pick": scene.pick,
            "lit_object": brdf.lit_object,
            "lobes": brdf.lobes,
            "albedos": brdf.albedos,
            "laws": brdf.laws,
        }

    async def serve(self) -> None:
        watching = asyncio.create_task(self._watch_files())
        try:
            async for message in self._socket:
                if message.type is WSMsgType.TEXT:
                    await self._take(msgspec.json.decode(message.data, type=_Call))
        except msgspec.DecodeError as error:
            await self._socket.close(code=1007, message=str(error)[:60].encode())
        finally:
            for task in (watching, *self._running.values()):
                task.cancel()
            self._scene.close()
            self._brdf.close()

    async def _take(self, call: _Call) -> None:
        if call.name in self._newest_only:
            if stale := self._running.get(call.name):
                stale.cancel()
            self._running[call.name] = asyncio.create_task(self._answer(call, self._newest_only[call.name]))
            await asyncio.sleep(0)  # let it start: a task that is cancelled before then would never answer
        elif call.name in self._in_turn:
            async with self._turn:
                await self._answer(call, self._in_turn[call.name])
        else:
            error = unknown("call", call.name, [*self._in_turn, *self._newest_only])
            await self._send({"id": call.id, "error": str(error)})

    async def _answer(self, call: _Call, handler: Callable[..., Awaitable[Any]]) -> None:
        report_progress.set(lambda share: self._send({"id": call.id, "progress": share}))
        try:
            answer = {"result": await handler(**call.options)}
        except asyncio.CancelledError:
            await self._send({"id": call.id, "result": None})
            raise
        except BurnishError as error:
            answer = {"error": str(error)}
        except Exception as error:  # a bug of ours must not take the tab's work with it
            logging.getLogger(__name__).exception("the call %r failed", call.name)
            answer = {"error": f"Something went wrong in Burnish: {type(error).__name__}: {error}"}
        await self._send({"id": call.id} | answer)

    async def _send(self, message: dict[str, Any]) -> None:
        result = message.get("result")
        file = result.pop("file", None) if isinstance(result, dict) else None
        text = msgspec.json.encode(message)
        with suppress(ConnectionError):  # the tab has closed
            if file is None:
                await self._socket.send_frame(text, WSMsgType.TEXT)
            else:
                await self._socket.send_bytes(len(text).to_bytes(4) + text + file)

    async def _watch_files(self) -> None:
        while True:
            await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)
            async with self._turn:
                if self._piece.was_saved_outside:
                    await self._send({"event": "piece", "result": await asyncio.to_thread(self._piece.catch_up)})
                for model in await self._brdf.reload_saved():
                    await self._send({"event": "model", "result": model})
