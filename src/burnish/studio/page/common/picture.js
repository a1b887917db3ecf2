// A picture from the server's renderer: quick drafts while things move, then the real thing at rest.

import { drag, html } from "./dom.js";
import { call, latest } from "./link.js";

const REST_MILLISECONDS = 220;
const MOST_DENSITY = 2;

// While a button of the pointer is down, a promise that it will come up.
let press = null;
addEventListener(
  "pointerdown",
  (down) => {
    if (down.target.closest("select")) return; // its menu swallows the release
    press ??= new Promise((resolve) => drag(down, () => {}, resolve)).then(() => (press = null));
  },
  { capture: true },
);

export class Picture {
  #name;
  #settings;
  #canvas = html("canvas");
  #bar = html("progress");
  #problem = html("p.problem", { role: "alert", hidden: true });
  #resting = 0;
  #newest = 0;

  /** `name` is the server's call, and `settings()` gives its options, or null while there is nothing to draw. */
  constructor(name, settings) {
    this.#name = name;
    this.#settings = settings;
    this.element = html(".picture", { "data-state": "empty" }, this.#canvas, this.#bar, this.#problem);
    new ResizeObserver(() => this.redraw()).observe(this.element);
  }

  /** The size in device pixels. */
  get size() {
    const density = Math.min(devicePixelRatio, MOST_DENSITY);
    return [this.element.clientWidth, this.element.clientHeight].map((side) => Math.round(side * density));
  }

  /** Where a pointer event lies, from 0 to 1 across and down. */
  placeOf({ clientX, clientY }) {
    const box = this.element.getBoundingClientRect();
    return [(clientX - box.left) / box.width, (clientY - box.top) / box.height];
  }

  redraw() {
    if (this.size.includes(0) || !this.#settings()) return;
    clearTimeout(this.#resting);
    this.#newest++;
    this.element.dataset.state = "moving";
    this.#bar.removeAttribute("value");
    this.#draft();
  }

  #draft = latest(async () => {
    const turn = this.#newest;
    if (await this.#draw("moving")) this.#rest(turn);
  });

  #rest(turn) {
    if (turn === this.#newest) this.#resting = setTimeout(() => this.#refine(turn), REST_MILLISECONDS);
  }

  async #refine(turn) {
    const pressed = press;
    this.element.dataset.state = pressed ? "held" : "refining";
    if (!(await this.#draw(pressed ? "held" : "resting")) || turn !== this.#newest) return;
    if (pressed) pressed.then(() => this.#rest(turn));
    else this.element.dataset.state = "sharp";
  }

  /** Whether a new picture is up. After an error the last good one stays. */
  async #draw(pace) {
    const settings = this.#settings();
    if (!settings || this.size.includes(0)) return false;
    try {
      const answer = await call(
        this.#name,
        { ...settings, size: this.size, pace },
        (share) => (this.#bar.value = share),
      );
      if (!answer) return false;
      const bitmap = await createImageBitmap(answer.file);
      Object.assign(this.#canvas, { width: bitmap.width, height: bitmap.height });
      this.#canvas.getContext("bitmaprenderer").transferFromImageBitmap(bitmap);
      this.#problem.hidden = true;
      this.element.dispatchEvent(new CustomEvent("shown", { detail: { ...answer, settings, pace }, bubbles: true }));
      return true;
    } catch (error) {
      Object.assign(this.#problem, { hidden: false, textContent: error.message });
      this.element.dataset.state = "failed";
      return false;
    }
  }
}
