// An endless surface that is panned and zoomed.

import { drag, html } from "../common/dom.js";
import { clamp } from "../common/maths.js";

const MARGIN = 36;
const ROOM_FOR_TOOLS = 40;
const SMALLEST_ZOOM = 0.15;

export class Sheet {
  content = html(".content");
  element = html(".sheet", {}, this.content);
  zoom = 1;
  #shift = [0, 0];

  constructor(onClick) {
    this.element.addEventListener("pointerdown", (down) => {
      if (down.target !== this.element && down.button !== 1) return;
      const pan = (_, x, y) => this.#show([this.#shift[0] + x, this.#shift[1] + y], this.zoom);
      drag(down, pan, (_, moved) => moved || onClick());
    });
    this.element.addEventListener("wheel", (event) => {
      event.preventDefault();
      const zoom = clamp(this.zoom * Math.exp(-event.deltaY * 0.001), SMALLEST_ZOOM, 1.6);
      const under = this.placeOf(event);
      this.#show(
        this.#shift.map((shift, axis) => shift + under[axis] * (this.zoom - zoom)),
        zoom,
      );
    });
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
  }

  #show(shift, zoom) {
    [this.#shift, this.zoom] = [shift, zoom];
    this.content.style.transform = `translate(${shift[0]}px, ${shift[1]}px) scale(${zoom})`;
    this.element.style.backgroundPosition = `${shift[0]}px ${shift[1]}px`;
  }
}
