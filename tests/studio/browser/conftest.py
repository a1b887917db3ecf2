"""Headless Chromium, and what a user does with it in the studio."""

import base64
import shutil
from pathlib import Path

import pytest

from burnish.images import decode_image

# Notices go after a few seconds, which a busy machine can miss. So the page keeps a list of them.
RECORD_NOTICES = """
window.noticed = [];
new MutationObserver((changes) => {
  for (const node of changes.flatMap((change) => [...change.addedNodes]))
    if (node.matches?.(".notice:not(.busy)")) noticed.push([node.classList[1], node.textContent]);
}).observe(document, { childList: true, subtree: true });
"""


@pytest.fixture(scope="package")  # Playwright holds this thread's event loop, which other tests may want
def browser():
    playwright = pytest.importorskip("playwright.sync_api", reason="the browser tests need Playwright")
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("the browser tests need Chromium on the PATH (Debian: apt install chromium)")
    playwright.expect.set_options(timeout=60_000)
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program, args=["--disable-gpu"])


def pixels_of(data_url):
    return decode_image(base64.b64decode(data_url.partition(",")[2]), "canvas.png").astype(int)


class Page:
    """A Playwright page, with what a user does in the studio."""

    def __init__(self, page):
        self._page = page

    def __getattr__(self, name):
        return getattr(self._page, name)

    def wait_for_function(self, script, arg=None):
        return self._page.wait_for_function(script, arg=arg, polling=50)  # and not in every frame, which is costly

    def picture(self):
        """The pixels on show, once they are sharp."""
        canvas = self.wait_for_selector("main > :not([hidden]) .picture[data-state=sharp] canvas")
        return pixels_of(canvas.evaluate("canvas => canvas.toDataURL()"))

    def draft(self, action):
        """Do something, and return the first picture that it brings, which is drawn as for a drag."""
        self.evaluate("""() => {
            const keep = ({ target }) => (window.draft = target.querySelector("canvas").toDataURL());
            window.draft = null;
            addEventListener("shown", keep, { once: true });
        }""")
        action()
        return pixels_of(self.wait_for_function("() => draft").json_value())

    def hold_notices(self):
        self.evaluate("""() => {
            const later = setTimeout;
            window.setTimeout = (task, ms, ...rest) => ms < 3000 && later(task, ms, ...rest);
        }""")

    def expect_notice(self, tone, text):
        script = "([tone, text]) => noticed.some((each) => each[0] == tone && each[1].includes(text))"
        self.wait_for_function(script, arg=[tone, text])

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
        viewport={"width": 900, "height": 560},
        device_scale_factor=0.5,  # the same layout, with a quarter of the pixels to render
        reduced_motion="reduce",  # animations would take the cores from the renderer
        permissions=["clipboard-read", "clipboard-write"],
    )
    context.add_init_script(RECORD_NOTICES)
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
