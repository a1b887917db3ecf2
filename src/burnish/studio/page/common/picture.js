// A picture from the server's renderer: small drafts while things move, then the real thing at rest.

import { html } from "./dom.js";
import { call, cancel, CutOffError, latest, listen, status } from "./link.js";

const REST_MILLISECONDS = 220;
const MOST_DENSITY = 2;

export class Picture {
  #name;
  #settings;
  #canvas = html("canvas");
  #bar = html("progress", { "aria-label": "Rendering" });
  #problem = html("p.problem", { role: "alert", hidden: true });
  #resting = 0;
  #newest = 0;

  /** `name` is the server's call, and `settings()` gives its options, or null while there is nothing to draw. */
  constructor(name, settings) {
    this.#name = name;
    this.#settings = settings;
    this.element = html(".picture", { "data-state": "empty" }, this.#canvas, this.#bar, this.#problem);
    new ResizeObserver(() => this.redraw()).observe(this.element);
    listen("status", () => status === "joined" || this.#halt("cut off"));
  }

  /** The size in device pixels. */
  get size() {
    const density = Math.min(devicePixelRatio, MOST_DENSITY);
    return [this.element.clientWidth, this.element.clientHeight].map((side) => Math.round(side * density));
  }

  /** Why the latest picture could not be drawn, or null. */
  get problem() {
    return this.element.dataset.state === "failed" ? this.#problem.textContent : null;
  }

  /** Where a pointer event lies, from 0 to 1 across and down. */
  placeOf({ clientX, clientY }) {
    const box = this.element.getBoundingClientRect();
    return [(clientX - box.left) / box.width, (clientY - box.top) / box.height];
  }

  /** `listener` gets the server's answer for each picture that goes up, with its `settings` and `pace`. */
  onShown(listener) {
    this.element.addEventListener("shown", (event) => listener(/** @type {CustomEvent} */ (event).detail));
  }

  redraw() {
    if (this.size.includes(0) || !this.#settings()) return;
    if (status !== "joined") return this.#halt("cut off");
    this.#halt("moving");
    this.#draft();
  }

  /** Drop the work on a picture that is no longer on show. */
  stop() {
    this.#halt("empty");
    cancel(this.#name);
  }

  #halt(state) {
    clearTimeout(this.#resting);
    this.#newest++;
    this.element.dataset.state = state;
    this.#bar.removeAttribute("value");
  }

  #draft = latest(async () => {
    const turn = this.#newest;
    if ((await this.#draw("moving")) && turn === this.#newest)
      this.#resting = setTimeout(() => this.#refine(turn), REST_MILLISECONDS);
  });

  /** A traced picture is asked for again and again, until it has all of its samples. */
  async #refine(turn) {
    this.element.dataset.state = "refining";
    for (let shown; (shown = await this.#draw("resting", turn)) && turn === this.#newest;) {
      if (!(shown.samples < shown.settings.samples)) return void (this.element.dataset.state = "sharp");
      this.#bar.value = shown.samples / shown.settings.samples;
    }
  }

  /** What went up, if anything. After an error the last good picture stays. */
  async #draw(pace, turn = this.#newest) {
    const settings = this.#settings();
    if (!settings || this.size.includes(0)) return null;
    try {
      const asked = { ...settings, size: this.size, pace, run: settings.samples ? turn : undefined };
      const answer = await call(this.#name, asked, (share) => (this.#bar.value = share));
      const bitmap = answer && (await createImageBitmap(answer.file));
      if (!bitmap || (pace !== "moving" && turn !== this.#newest)) return null;
      Object.assign(this.#canvas, { width: bitmap.width, height: bitmap.height });
      this.#canvas.getContext("bitmaprenderer")?.transferFromImageBitmap(bitmap);
      this.#problem.hidden = true;
      const detail = { ...answer, settings, pace };
      this.element.dispatchEvent(new CustomEvent("shown", { detail, bubbles: true }));
      return detail;
    } catch (error) {
      if (error instanceof CutOffError || turn !== this.#newest) return null;
      Object.assign(this.#problem, { hidden: false, textContent: /** @type {Error} */ (error).message });
      this.element.dataset.state = "failed";
      return null;
    }
  }
}
