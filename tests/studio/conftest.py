"""One studio for all of these tests, on a thread of this process, with a scratch folder and a free port."""

import asyncio
import itertools
import json
import shutil
import threading
from contextlib import AsyncExitStack
from pathlib import Path

import aiohttp
import pytest
from yarl import URL

from burnish import BurnishError
from burnish.images import decode_image
from burnish.studio.folder import Folder
from burnish.studio.server import serving

PATCH = (Path(__file__).parent / "balls.toml").read_text()


class Loop:
    """Runs coroutines for tests that are not coroutines, and ends what they entered."""

    def __init__(self):
        self._loop, self._entered = asyncio.new_event_loop(), AsyncExitStack()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()

    def run(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result(120)

    def enter(self, make):
        async def entered():
            return await self._entered.enter_async_context(make())

        return self.run(entered())

    def close(self):
        self.run(self._entered.aclose())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()


@pytest.fixture(scope="session")
def loop():
    loop = Loop()
    yield loop
    loop.close()


@pytest.fixture(scope="session")
def root(tmp_path_factory):
    """The studio's folder. Its parent is outside."""
    folder = tmp_path_factory.mktemp("outside") / "studio"
    folder.mkdir()
    (folder / "balls.toml").write_text(PATCH)
    (folder / "wedge.obj").write_text("v -1 0 0\nv 1 0 0\nv 0 1.5 0\nf 1 2 3\n")
    return folder


@pytest.fixture
def patch_file(root, request):
    """A copy of balls.toml that the test may change."""
    return Path(shutil.copy(root / "balls.toml", root / f"{request.node.originalname}.toml"))


@pytest.fixture(scope="session")
def start_studio(loop, root):
    def start(host="127.0.0.1", token=None):
        return loop.enter(lambda: serving(Folder(root), "balls.toml", host=host, port=0, token=token, device=None))

    return start


@pytest.fixture(scope="session")
def address(start_studio):
    return start_studio()


class Restartable:
    """A studio that can be stopped, and started again on the same port."""

    def __init__(self, loop, root):
        self._loop, self._root, self._port, self._running = loop, root, 0, AsyncExitStack()

    def start(self, first="balls.toml", root=None):
        studio = serving(Folder(root or self._root), first, host="127.0.0.1", port=self._port, token=None, device=None)
        self.address = self._loop.run(self._running.enter_async_context(studio))
        self._port = URL(self.address).port
        return self.address

    def stop(self):
        self._loop.run(self._running.aclose())


@pytest.fixture
def restartable(loop, root):
    studio = Restartable(loop, root)
    yield studio
    studio.stop()


@pytest.fixture(scope="session")
def http(loop):
    return loop.enter(lambda: aiohttp.ClientSession(cookie_jar=aiohttp.DummyCookieJar()))


class Client:
    """Speaks to the studio as a page does."""

    def __init__(self, loop, socket):
        self._loop, self._socket, self._ids, self.heard = loop, socket, itertools.count(1), []
        self.work = None

    def send(self, name, /, **options):
        number = next(self._ids)
        self._loop.run(self._socket.send_json({"id": number, "name": name, "options": options}))
        return number

    def answer(self, number):
        message = self._first(lambda message: message.get("id") == number and "progress" not in message)
        if "error" in message:
            raise BurnishError(message["error"])
        self.work = message.get("work", self.work)
        return message["result"]

    def __call__(self, name, /, **options):
        return self.answer(self.send(name, **options))

    def event(self):
        return self._first(lambda message: "event" in message)["result"]

    def _first(self, is_wanted):
        while not (found := [index for index, message in enumerate(self.heard) if is_wanted(message)]):
            data = self._loop.run(self._socket.receive()).data
            end = 4 + int.from_bytes(data[:4]) if isinstance(data, bytes) else None
            self.heard.append(json.loads(data[4:end] if end else data))
            if end:
                self.heard[-1]["result"]["pixels"] = decode_image(data[end:], "picture.png")
        return self.heard.pop(found[0])


@pytest.fixture
def connect(loop, http, address):
    sockets = []

    async def opened():
        return await http.ws_connect(address + "socket")

    def connect():
        sockets.append(loop.run(opened()))
        return Client(loop, sockets[-1])

    yield connect
    for socket in sockets:
        loop.run(socket.close())


@pytest.fixture
def tab(connect):
    return connect()
