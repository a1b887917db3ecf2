// The sun over the lit objects. It stands where it shines straight down on a ball; dragged past the rim, it goes behind.

import { drag, html, show } from "../common/dom.js";
import { clamp, directionAt, radians } from "../common/maths.js";
import { lightAt } from "./light.js";

const DEPTH_BEHIND = 0.22; // how far outside the rim, in radii, the sun is when it stands right behind

/** The distance from the ball's centre, in radii, of a sun that is `tilt` radians off the line of sight. */
const reachAt = (tilt) => (tilt <= Math.PI / 2 ? Math.sin(tilt) : 1 + DEPTH_BEHIND * (tilt / (Math.PI / 2) - 1));
const tiltAt = (reach) =>
  reach <= 1 ? Math.asin(reach) : (Math.PI / 2) * (1 + Math.min((reach - 1) / DEPTH_BEHIND, 0.99));

export function draggableSun(picture, onMove) {
  const marks = html(".suns");
  let balls = []; // [x, y, radius] in CSS pixels

  picture.onShown(({ radius, settings }) => {
    const { clientWidth: width, clientHeight: height } = picture.element;
    balls = settings.values.map((_, index) => [
      ((index + 0.5) * width) / settings.values.length,
      height / 2,
      radius * height,
    ]);
    const [x, y, z] = directionAt(radians(settings.azimuth), radians(settings.altitude));
    const [reach, turn] = [reachAt(Math.acos(z)), Math.atan2(y, x)];
    show(
      marks,
      balls.map(([left, top, size]) => {
        const mark = html(z < 0 ? ".sun.behind" : ".sun");
        mark.style.translate = `${left + size * reach * Math.cos(turn)}px ${top - size * reach * Math.sin(turn)}px`;
        return mark;
      }),
    );
  });

  picture.element.addEventListener("pointerdown", (down) => {
    if (!balls.length) return;
    const [left, top, size] = balls[clamp(Math.floor(picture.placeOf(down)[0] * balls.length), 0, balls.length - 1)];
    const move = ({ clientX, clientY }) => {
      const box = picture.element.getBoundingClientRect();
      const [x, y] = [(clientX - box.left - left) / size, (top + box.top - clientY) / size];
      onMove(lightAt(Math.atan2(y, x), tiltAt(Math.hypot(x, y))));
    };
    move(down);
    drag(down, move);
  });
  return marks;
}
