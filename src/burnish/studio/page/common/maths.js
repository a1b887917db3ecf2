export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
export const radians = (angle) => (angle * Math.PI) / 180;
export const degrees = (angle) => (angle * 180) / Math.PI;
export const rounded = (value, digits = 3) => Number(value.toPrecision(digits));

export const add = (a, b) => a.map((value, axis) => value + b[axis]);
export const scale = (a, factor) => a.map((value) => value * factor);
export const subtract = (a, b) => add(a, scale(b, -1));
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
export const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];

/** The unit vector at `azimuth` radians from +Z toward +X, and `altitude` radians above the horizon. */
export function directionAt(azimuth, altitude) {
  return [Math.sin(azimuth) * Math.cos(altitude), Math.sin(altitude), Math.cos(azimuth) * Math.cos(altitude)];
}

/** @type {(direction: Vector) => Vector} */
export const anglesOf = ([x, y, z]) => [Math.atan2(x, z), Math.atan2(y, Math.hypot(x, z))];
