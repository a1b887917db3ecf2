"""Screenshots of the studio's three views, at laptop and wide sizes: `python tools/studio_pictures.py`."""

import io
import shutil
import subprocess
import sys
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

ROOT = Path(__file__).parents[1]
WINDOWS = {"": (1366, 768), "-wide": (2200, 1100)}
SHARP = "main > :not([hidden]) .picture[data-state=sharp]"


def pick_the_knot(page):
    box = page.locator(".scene .picture").bounding_box()
    page.mouse.click(box["x"] + 0.5 * box["width"], box["y"] + 0.62 * box["height"])


def open_a_patch(page):
    page.get_by_role("button", name="Open…", exact=True).click()
    page.locator("dialog input[type=text]").fill("twenty_materials.toml")
    page.keyboard.press("Enter")
    page.wait_for_selector("[data-name=out]")


def answer_a_question(page):
    for name in ("Next", "Next", "Reciprocity"):
        page.get_by_role("button", name=name, exact=True).click()
    page.wait_for_selector(".slot1[aria-busy=false] [data-law]")


def capture(browser, address, view, prepare, size, path):
    page = browser.new_page(viewport={"width": size[0], "height": size[1]})
    page.set_default_timeout(300_000)
    page.goto(f"{address}#{view}")
    page.wait_for_selector(SHARP)
    prepare(page)
    page.wait_for_timeout(3000)
    page.wait_for_selector(SHARP)
    Image.open(io.BytesIO(page.screenshot())).save(path, quality=85)
    page.close()
    print(path)


if __name__ == "__main__":
    command = [sys.executable, "-m", "burnish", "studio", ROOT / "examples", "--port", "0", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server, sync_playwright() as driver:
        try:
            address = server.stdout.readline().split()[-1]
            browser = driver.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
            for view, prepare in {"scene": pick_the_knot, "patch": open_a_patch, "brdf": answer_a_question}.items():
                for suffix, size in WINDOWS.items():
                    capture(browser, address, view, prepare, size, ROOT / f"docs/images/studio-{view}{suffix}.webp")
        finally:
            server.terminate()
