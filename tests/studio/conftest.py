"""One studio for all of these tests, on a thread of this process, with a scratch folder and a free port."""

import asyncio
import base64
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


@pytest.fixture(scope="module")  # Playwright holds this thread's event loop, which other modules' tests may want
def browser():
    playwright = pytest.importorskip("playwright.sync_api", reason="the browser tests need Playwright")
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("the browser tests need Chromium on the PATH (Debian: apt install chromium)")
    playwright.expect.set_options(timeout=60_000)
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program, args=["--disable-gpu"])


class Page:
    """A Playwright page, with what a user does in the studio."""

    def __init__(self, page):
        self._page = page

    def __getattr__(self, name):
        return getattr(self._page, name)

    def picture(self):
        """The pixels on show, once they are sharp."""
        canvas = self.wait_for_selector("main > :not([hidden]) .picture[data-state=sharp] canvas")
        png = base64.b64decode(canvas.evaluate("canvas => canvas.toDataURL()").partition(",")[2])
        return decode_image(png, "canvas.png").astype(int)

    def after(self, action):
        """Do something, and return the sharp picture that it brings."""
        self.wait_for_selector("main > :not([hidden]) .picture")
        self.evaluate("drafts = 0; addEventListener('shown', ({ detail }) => (drafts += detail.pace == 'moving'))")
        action()
        self.wait_for_function("() => drafts > 0")
        return self.picture()

    def drag(self, source, start, target, end, button="left"):
        """From a place in one element to a place in another, each from 0 to 1 across and down."""

        def point(locator, place):
            box = locator.bounding_box()
            return box["x"] + place[0] * box["width"], box["y"] + place[1] * box["height"]

        source.scroll_into_view_if_needed()
        self.mouse.move(*point(source, start))
        self.mouse.down(button=button)
        self.mouse.move(*point(target, end), steps=3)
        self.mouse.up(button=button)

    def slide(self, slider, place):
        self.drag(slider, (0.02, 0.5), slider, (place, 0.5))

    def press_button(self, name):
        self.get_by_role("button", name=name, exact=True).click()

    def choose(self, name):
        """In the search dialog."""
        self.locator("dialog input[type=text]").fill(name)
        self.keyboard.press("Enter")

    def open(self, name):
        self.press_button("Open…")
        self.choose(name)

    def show(self, view):
        self.get_by_role("tab", name=view).click()

    def slider(self, name):
        return self.get_by_role("slider", name=name, exact=True)

    def type_figure(self, name, figure, then="Enter"):
        self.slider(name).press("Enter")
        self.keyboard.type(str(figure))
        self.keyboard.press(then)

    def node(self, name, inside=""):
        return self.locator(f"[data-name={name}] {inside}")

    def drop(self, files):
        script = """files => {
            const dataTransfer = new DataTransfer();
            for (const [name, bytes] of files) dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
            dispatchEvent(new DragEvent("drop", { dataTransfer }));
        }"""
        self.evaluate(script, [[name, list(content)] for name, content in files.items()])

    def downloaded(self, button):
        with self.expect_download() as saving:
            self.press_button(button)
        return Path(saving.value.path()).read_bytes()


@pytest.fixture
def visit(browser, address):
    """Open a view in a new tab. A script error, a breach of the policy or a request elsewhere fails the test."""
    faults, own = [], ["blob:"]
    context = browser.new_context(
        viewport={"width": 900, "height": 560}, permissions=["clipboard-read", "clipboard-write"]
    )
    context.set_default_timeout(60_000)
    context.on("weberror", lambda error: faults.append(error.error))
    context.on("console", lambda message: "Security Policy" in message.text and faults.append(message.text))
    context.on("request", lambda request: request.url.startswith(tuple(own)) or faults.append(request.url))

    def visit(view, address=address):
        own.append(address)
        page = context.new_page()
        page.goto(f"{address}#{view}")
        return Page(page)

    yield visit
    context.close()
    assert not faults
