// The polar slice, which shows luminance, and the albedo of each channel, as SVG.

import { html, show, svg } from "../common/dom.js";
import { radians, rounded } from "../common/maths.js";
import { ceiling, scaleFor } from "./scale.js";

const path = (look, points) =>
  svg(`polyline${look}`, { points: points.map((point) => point.map((part) => part.toFixed(1))).join(" ") });
const label = (look, place, text) => svg(`text${look}`, { x: place[0], y: place[1] }, text);

/** `draw(width, height, ...data)` gives the plot's shapes, and is called again when its size changes. */
function plot(title, draw) {
  const image = svg("svg", { role: "img", "aria-label": title });
  const element = html(".plot", {}, image);
  let data;
  const redraw = () =>
    data && element.clientWidth && show(image, draw(element.clientWidth, element.clientHeight, ...data));
  new ResizeObserver(redraw).observe(element);
  function present(...next) {
    data = next;
    redraw();
  }
  return { element, present };
}

export function polarPlot() {
  return plot(
    "The value for each angle of view in the plane of the light",
    (width, height, lobes, { altitude }, kind) => {
      const { radius, ticks } = scaleFor(kind, lobes);
      const unit = Math.max(1, Math.min(width / 2 - 26, height - 44));
      const base = (height + unit) / 2 - 2;
      const at = (angle, reach) => [
        width / 2 + Math.sin(radians(angle)) * reach * unit,
        base - Math.cos(radians(angle)) * reach * unit,
      ];
      const ring = (reach) =>
        path(
          ".grid",
          Array.from({ length: 61 }, (_, step) => at(step * 3 - 90, reach)),
        );
      const ray = (look, angle, name) => [
        path(look, [at(0, 0), at(angle, 1)]),
        label(`.vector${look}`, at(angle, 1 + 10 / unit), name),
      ];
      return [
        ticks.map((tick) => [ring(radius(tick)), label("", [at(90, radius(tick))[0], base + 12], `${rounded(tick)}`)]),
        [-90, -60, -30, 0, 30, 60, 90].map((angle) => path(".grid", [at(0, 0), at(angle, 1)])),
        label("", [width / 2 - unit + 26, base + 12], "per steradian"),
        label(".vector", at(0, 1 + 10 / unit), altitude < 84 ? "n" : ""),
        altitude >= 0 && [ray(".incoming", altitude - 90, "l"), ray(".mirror", 90 - altitude, "r")],
        lobes.map(({ slice }, index) =>
          path(`.curve.filled.slot${index}`, [
            at(0, 0),
            ...slice.angles.map((angle, i) => at(angle, radius(slice.values[i]))),
            at(0, 0),
          ]),
        ),
      ];
    },
  );
}

/** One curve in the model's tint if it is grey, and otherwise one for each channel. */
function channelsOf({ channels }) {
  const isGrey = channels.every((values) => values.every((value, i) => Math.abs(value - channels[0][i]) < 1e-3));
  return isGrey ? [["", channels[0]]] : channels.map((values, index) => [[".red", ".green", ".blue"][index], values]);
}

export function albedoPlot() {
  return plot("The share of light that is reflected, for each angle of view", (width, height, curves) => {
    const highest = Math.max(...curves.flatMap((curve) => curve.channels.flat()));
    const top = highest > 1.01 ? ceiling(highest) : 1;
    const at = (angle, value) => [
      42 + (angle / 90) * (width - 66),
      height - 28 - (Math.max(value ?? 0, 0) / top) * (height - 42),
    ];
    const level = (value) => [
      path(value === 1 ? ".limit" : ".grid", [at(0, value), at(90, value)]),
      label(".end", [34, at(0, value)[1]], `${rounded(value)}`),
    ];
    return [
      [...new Set([0, top / 2, top, ...(top <= 10 ? [1] : [])])].map(level),
      [0, 30, 60, 90].map((angle) => label("", [at(angle, 0)[0], height - 16], `${angle}°`)),
      curves.map((curve, index) =>
        channelsOf(curve).map(([channel, values]) =>
          path(
            `.curve.slot${index}${channel}`,
            curve.angles.map((angle, i) => at(angle, values[i])),
          ),
        ),
      ),
      curves.length > 1 &&
        curves.some((curve) => channelsOf(curve).length > 1) &&
        label(".end", [width - 24, 4], "A solid, B dashed"),
    ];
  });
}
