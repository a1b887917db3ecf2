"""The studio's routes: the page, one socket for each tab, and uploads."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from aiohttp import web
from yarl import URL

from burnish.errors import BurnishError
from burnish.studio import uploads
from burnish.studio.folder import Folder
from burnish.studio.guard import Guard
from burnish.studio.tab import Tab
from burnish.studio.worker import Worker

_PAGE = Path(__file__).parent / "page"
_LONGEST_MESSAGE = 1 << 23


def _application(folder: Folder, first_file: str | None, worker: Worker) -> web.Application:
    async def page(_: web.Request) -> web.StreamResponse:
        return web.FileResponse(_PAGE / "index.html")

    async def tab(request: web.Request) -> web.StreamResponse:
        socket = web.WebSocketResponse(compress=False, max_msg_size=_LONGEST_MESSAGE)
        await socket.prepare(request)
        await Tab(socket, folder, first_file, worker).serve()
        return socket

    async def upload(request: web.Request) -> web.StreamResponse:
        return await uploads.receive(request, folder)

    app = web.Application()
    app.add_routes([web.get("/", page), web.get("/socket", tab), web.post("/upload", upload)])
    app.add_routes([web.static("/page", _PAGE)])
    return app


@asynccontextmanager
async def serving(
    folder: Folder, first_file: str | None, *, host: str, port: int, token: str | None, device: str | None
) -> AsyncIterator[str]:
    """Run the studio during the block, and yield the address to open. Each new tab starts with `first_file`."""
    guard, worker = Guard(host, token), Worker(device)
    app = _application(folder, first_file, worker)
    guard.install(app)
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, host, port).start()
        except OSError as error:
            raise BurnishError(
                f"cannot listen on {host} port {port}: {error.strerror}. Choose another --port; 0 takes a free one."
            ) from None
        name = "127.0.0.1" if host == "0.0.0.0" else "::1" if host == "::" else host
        query = {"token": guard.token} if guard.token else {}
        yield str(URL.build(scheme="http", host=name, port=runner.addresses[0][1], path="/", query=query))
    finally:
        await runner.cleanup()
        await asyncio.to_thread(worker.close)
