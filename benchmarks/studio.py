"""Time from input to picture in the studio, on the demo scene, in headless Chromium on this machine.

Each control is dragged without a pause. An input counts from the browser's event until the first screen refresh that
shows its effect, so the wait behind the picture before it is included.
"""

import shutil
import statistics
import subprocess
import sys
import time
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

WINDOW = {"width": 1440, "height": 860}
DRAGS, STEPS = 3, 60
SHARP = ".scene .picture[data-state=sharp]"

RECORDER = """
const record = (window.record = { inputs: [], latencies: [], widths: [] });
let asked = 0;
const send = WebSocket.prototype.send;
WebSocket.prototype.send = function (text) {
  if (JSON.parse(text).options.pace === "moving") asked = performance.now();
  send.call(this, text);
};
addEventListener("pointermove", (event) => event.buttons && record.inputs.push(event.timeStamp), { capture: true });
addEventListener("shown", ({ detail, target }) => {
  if (detail.pace !== "moving") return;
  const answered = record.inputs.splice(0, record.inputs.findLastIndex((time) => time <= asked) + 1);
  record.widths.push(target.querySelector("canvas").width);
  requestAnimationFrame(() => record.latencies.push(...answered.map((time) => performance.now() - time)));
});
"""


def drag(page, control, start, end):
    """Drag along a control, and return the seconds from letting go to the sharp picture."""
    control.scroll_into_view_if_needed()
    box = control.bounding_box()
    y = box["y"] + box["height"] / 2
    page.mouse.move(box["x"] + start * box["width"], y)
    page.mouse.down()
    for step in range(1, STEPS + 1):
        page.mouse.move(box["x"] + (start + (end - start) * step / STEPS) * box["width"], y)
        time.sleep(1 / 120)
    page.mouse.up()
    released = time.perf_counter()
    page.wait_for_selector(SHARP)
    page.evaluate("record.inputs.length = 0")
    return time.perf_counter() - released


def measure(page, name, control, ends):
    page.evaluate("record.latencies.length = record.widths.length = 0")
    rests = [drag(page, control, *(ends if turn % 2 == 0 else ends[::-1])) for turn in range(DRAGS)]
    record = page.evaluate("record")
    latencies = record["latencies"]
    print(
        f"{name:<22} median {statistics.median(latencies):4.0f} ms, "
        f"90% under {statistics.quantiles(latencies, n=10)[-1]:4.0f} ms ({len(latencies)} inputs); "
        f"drafts {statistics.median(record['widths']):.0f} px wide; sharp after {statistics.median(rests):.1f} s"
    )


def main():
    with TemporaryDirectory() as folder, sync_playwright() as driver:
        command = [sys.executable, "-m", "burnish", "studio", folder, "--port", "0", "--no-browser"]
        server = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        try:
            browser = driver.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
            page = browser.new_page(viewport=WINDOW)
            page.set_default_timeout(300_000)
            page.add_init_script(RECORDER)
            page.goto(server.stdout.readline().split()[-1])
            page.wait_for_selector(SHARP)
            print(page.locator(".scene aside footer").inner_text().replace("\n\n", " on "))
            measure(page, "Orbit", page.locator(".scene .picture"), (0.4, 0.65))
            measure(page, "Exposure", page.get_by_role("slider", name="Exposure"), (0.3, 0.7))
            page.get_by_role("button", name="knot", exact=True).click()
            measure(page, "Roughness", page.get_by_role("slider", name="Roughness", exact=True), (0.1, 0.7))
            measure(page, "Environment rotation", page.get_by_role("slider", name="Rotation"), (0.1, 0.7))
            measure(page, "Ground height", page.get_by_role("slider", name="Ground height"), (0.3, 0.55))
        finally:
            server.terminate()
            server.wait()


if __name__ == "__main__":
    main()
