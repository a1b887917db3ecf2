// Exposure, the tone curve, shadows and the ground.

import { control, dim } from "../common/controls.js";
import { button, html, section, show } from "../common/dom.js";
import { offers } from "../common/link.js";
import { rounded } from "../common/maths.js";
import { familyOf } from "./passes.js";

const CURVE_NAMES = { neutral: "Neutral", agx: "AgX", aces: "ACES", none: "None" };

/** The ground's height, on a slider whose range suits the size of the scene. */
function groundHeight({ changed, shown, change, picture }) {
  const element = html(".ground");
  const reset = button("Reset", () => change({ ground_height: null }), ".link");
  reset.ariaLabel = "Reset the ground's height";
  let [lowest, range] = [0, ""];
  let slider;
  picture.onShown(({ bounds }) => {
    if (range === (range = `${bounds}`)) return;
    const size = Math.max(...bounds[1].map((high, axis) => high - bounds[0][axis])) || 1;
    lowest = bounds[0][1];
    const ends = { low: rounded(lowest - size, 6), high: rounded(bounds[1][1], 6) };
    slider = control({ kind: "number", label: "Ground height", ...ends }, lowest, (ground_height) =>
      change({ ground_height }),
    );
    show(element, slider, reset);
    refresh();
  });
  function refresh() {
    slider?.set(shown.ground_height ?? lowest);
    [element.hidden, reset.hidden] = [!shown.ground, !("ground_height" in changed)];
  }
  return { element, refresh };
}

export function lookPanel(context) {
  const { field, shown } = context;
  const exposure = field({ name: "exposure", kind: "number", low: -6, high: 6 });
  const choices = offers.toneCurves.map((name) => [name, CURVE_NAMES[name] ?? name]);
  const curve = field({ name: "tonemap", kind: "segments", label: "Tone curve", choices });
  const ground = field({ name: "ground", kind: "bool", label: "Ground shadow" });
  const height = groundHeight(context);
  return {
    element: section("Look", exposure, curve, field({ name: "shadows", kind: "bool" }), ground, height.element),
    refresh() {
      dim(exposure, familyOf(shown.shown) === "Passes");
      dim(curve, shown.shown !== "rgba");
      dim(ground, !shown.shadows);
      height.refresh();
    },
  };
}
