// The view's one light. Its frame is that of the surface in the middle of the ball, which faces the viewer:
// the tangent is +X, to the right; the bitangent is +Y, up; and the normal is +Z.

import { degrees, radians } from "../common/maths.js";

/** The unit vector to a light at `azimuth` degrees from the tangent, and `altitude` degrees above the surface. */
export function toward({ azimuth, altitude }) {
  const [turn, lift] = [radians(azimuth), radians(altitude)];
  return [Math.cos(turn) * Math.cos(lift), Math.sin(turn) * Math.cos(lift), Math.sin(lift)];
}

/** The light that is `turn` radians round the normal and `tilt` radians away from it. */
export function lightAt(turn, tilt) {
  const tidy = (angle) => Math.round(degrees(angle) * 10) / 10;
  return { azimuth: tidy(turn), altitude: tidy(Math.PI / 2 - tilt) };
}
