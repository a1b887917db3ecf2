// An endless surface that is panned and zoomed.

import { arrows, drag, html } from "../common/dom.js";
import { clamp } from "../common/maths.js";
import { kept } from "../common/state.js";

const MARGIN = 36;
const ROOM_FOR_TOOLS = 40;
const SMALLEST_ZOOM = 0.15;
const LARGEST_ZOOM = 1.6;
const ZOOM_A_STEP = 1.3;
const PIXELS_A_KEY = 60;

export class Sheet {
  content = html(".content");
  element = html(".sheet", { role: "group", "aria-label": "The nodes. Arrow keys move the sheet." }, this.content);
  #own = kept("sheet", { shift: [0, 0], zoom: 1 });
  #fitted; // the corners that it was fitted to, until the user moves it

  constructor(onClick) {
    this.element.addEventListener("pointerdown", (down) => {
      if (down.target !== this.element && down.button !== 1) return;
      drag(
        down,
        (_, x, y) => this.#pan(x, y),
        (_, moved) => moved || onClick(),
      );
    });
    this.element.addEventListener("wheel", (event) => {
      event.preventDefault();
      this.#zoomAt(this.placeOf(event), Math.exp(-event.deltaY * 0.001));
    });
    arrows(this.element, (_, x, y) => this.#pan(-x * PIXELS_A_KEY, -y * PIXELS_A_KEY));
    this.content.addEventListener("keyup", ({ key, target }) => key === "Tab" && this.#reveal(target));
    new ResizeObserver(
      () => this.#fitted && this.element.clientWidth && this.fit(this.#fitted[0], this.#fitted[1]),
    ).observe(this.element);
    this.#pan(0, 0);
  }

  get zoom() {
    return this.#own.zoom;
  }

  zoomBy(steps) {
    this.#zoomAt(this.middleOf(this.element), ZOOM_A_STEP ** steps);
  }

  /** The place on the sheet of a point in the window. */
  placeOf({ clientX, clientY }) {
    const { left, top } = this.content.getBoundingClientRect();
    return [(clientX - left) / this.zoom, (clientY - top) / this.zoom];
  }

  middleOf(element) {
    const { left, top, width, height } = element.getBoundingClientRect();
    return this.placeOf({ clientX: left + width / 2, clientY: top + height / 2 });
  }

  shows(element) {
    const [inner, outer] = [element.getBoundingClientRect(), this.element.getBoundingClientRect()];
    return (
      inner.left >= outer.left &&
      inner.right <= outer.right &&
      inner.top >= outer.top &&
      inner.bottom <= outer.bottom - ROOM_FOR_TOOLS
    );
  }

  /** Show all that lies between two corners. */
  fit(low, high) {
    const room = [this.element.clientWidth, this.element.clientHeight - ROOM_FOR_TOOLS];
    const zoom = clamp(
      Math.min(...room.map((side, axis) => (side - 2 * MARGIN) / (high[axis] - low[axis]))),
      SMALLEST_ZOOM,
      1,
    );
    this.#show(
      room.map((side, axis) => Math.round((side - (low[axis] + high[axis]) * zoom) / 2)),
      zoom,
    );
    this.#fitted = [low, high];
  }

  #reveal(element) {
    if (this.shows(element)) return;
    const [middle, wanted] = [this.middleOf(this.element), this.middleOf(element)];
    this.#pan((middle[0] - wanted[0]) * this.zoom, (middle[1] - wanted[1]) * this.zoom);
  }

  #pan(x, y) {
    this.#show([this.#own.shift[0] + x, this.#own.shift[1] + y], this.zoom);
  }

  #zoomAt(place, factor) {
    const zoom = clamp(this.zoom * factor, SMALLEST_ZOOM, LARGEST_ZOOM);
    this.#show(
      this.#own.shift.map((shift, axis) => shift + place[axis] * (this.zoom - zoom)),
      zoom,
    );
  }

  #show(shift, zoom) {
    Object.assign(this.#own, { shift, zoom });
    this.#fitted = undefined;
    this.content.style.transform = `translate(${shift[0]}px, ${shift[1]}px) scale(${zoom})`;
    this.element.style.backgroundPosition = `${shift[0]}px ${shift[1]}px`;
  }
}
