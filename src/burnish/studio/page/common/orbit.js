// Orbit, pan and zoom. A view is { eye, target, fov }, with a `height` if it is orthographic.

import { arrows, drag } from "./dom.js";
import { add, anglesOf, clamp, cross, directionAt, radians, rounded, scale, subtract } from "./maths.js";

const RADIANS_A_PIXEL = 0.007;
const PIXELS_A_KEY = 20;
const ZOOM_A_KEY = 1.15;
const STEEPEST = radians(89);

const distanceOf = ({ eye, target }) => Math.hypot(...subtract(eye, target));

function turned(view, across, down) {
  const [azimuth, altitude] = anglesOf(subtract(view.eye, view.target));
  const raised = clamp(altitude + down * RADIANS_A_PIXEL, -STEEPEST, STEEPEST);
  return {
    ...view,
    eye: add(view.target, scale(directionAt(azimuth - across * RADIANS_A_PIXEL, raised), distanceOf(view))),
  };
}

/** `across` and `down` are in heights of the picture, so that the target keeps up with the pointer. */
function panned(view, across, down) {
  const [azimuth, altitude] = anglesOf(subtract(view.eye, view.target));
  const right = [Math.cos(azimuth), 0, -Math.sin(azimuth)];
  const up = cross(directionAt(azimuth, altitude), right);
  const height = view.height ?? 2 * distanceOf(view) * Math.tan(radians(view.fov) / 2);
  const shift = add(scale(right, -across * height), scale(up, down * height));
  return { ...view, eye: add(view.eye, shift), target: add(view.target, shift) };
}

function zoomed(view, factor) {
  if (view.height) return { ...view, height: clamp(rounded(view.height * factor, 5), 1e-9, 1e12) };
  const distance = distanceOf(view);
  const nearest = Math.max(1e-9, Math.hypot(...view.target) * 1e-5); // nearer, float32 loses the direction
  const next = clamp(distance * factor, nearest, 1e12);
  return { ...view, eye: add(view.target, scale(subtract(view.eye, view.target), next / distance)) };
}

/** Keep five digits of the distance, so that the copied command is short and still exact. */
function tidied(view) {
  const digits = clamp(4 - Math.floor(Math.log10(distanceOf(view))), 0, 20);
  const tidy = (point) => point.map((value) => Number(value.toFixed(digits)));
  return { ...view, eye: tidy(view.eye), target: tidy(view.target) };
}

/** Move a picture's view. `own.view` stays null, the scene's own camera, until the user moves it. */
export class Orbit {
  #own;
  #shown = null;
  #onChange;

  constructor(picture, own, onChange, onClick) {
    this.#own = own;
    this.#onChange = onChange;
    const { element } = picture;
    const push = (pans, x, y) => {
      const height = element.clientHeight;
      this.#change((view) => (pans ? panned(view, x / height, y / height) : turned(view, x, y)));
    };
    element.role = "application";
    element.ariaLabel = "The picture. Arrow keys orbit, and pan with Shift. Plus and minus zoom.";
    picture.onShown(({ view }) => (this.#shown = view));
    element.addEventListener("contextmenu", (event) => event.preventDefault());
    element.addEventListener("pointerdown", (down) => {
      const move = (_, x, y) => push(down.button > 0 || down.shiftKey, x, y);
      drag(down, move, (up, moved) => !moved && !down.button && onClick?.(up));
    });
    element.addEventListener("wheel", (event) => {
      event.preventDefault();
      this.#change((view) => zoomed(view, Math.exp(clamp(event.deltaY, -200, 200) * 0.0012)));
    });
    arrows(element, (event, x, y) => push(event.shiftKey, x * PIXELS_A_KEY, y * PIXELS_A_KEY));
    element.addEventListener("keydown", (event) => {
      const steps = { "+": 1, "=": 1, "-": -1 }[event.key];
      if (steps && !event.ctrlKey && !event.metaKey) this.zoom(steps);
    });
  }

  zoom(steps) {
    this.#change((view) => zoomed(view, ZOOM_A_KEY ** -steps));
  }

  setLens(fov) {
    this.#change((view) => ({ ...view, fov }));
  }

  reset() {
    this.#own.view = this.#shown = null;
    this.#onChange();
  }

  #change(move) {
    const from = this.#own.view ?? this.#shown;
    if (!from) return;
    this.#own.view = tidied(move(from));
    this.#onChange();
  }
}
