// The bar under the picture: the picture itself, the parts of its light, or its data; then which one.

import { segments } from "../common/controls.js";
import { html } from "../common/dom.js";
import { doc } from "../common/document.js";

const FAMILIES = {
  Picture: [["rgba"]],
  Light: [
    ["direct_diffuse", "Direct diffuse"],
    ["direct_specular", "Direct specular"],
    ["indirect_diffuse", "Indirect diffuse"],
    ["indirect_specular", "Indirect specular"],
    ["emission", "Emission"],
  ],
  Passes: [
    ["albedo", "Albedo"],
    ["normal", "Normal"],
    ["roughness", "Roughness"],
    ["metallic", "Metallic"],
    ["depth", "Depth"],
    ["id", "Id"],
  ],
};

export const familyOf = (pass) => Object.keys(FAMILIES).find((name) => FAMILIES[name].some(([each]) => each === pass));

function whyBlack(pass) {
  if (pass === "emission") return "Black, because nothing in view gives off light of its own.";
  if (pass === "metallic") return "Black, because nothing in view is metal.";
  if (pass.startsWith("direct") && !doc.lamps)
    return "Black, because this scene has no lamps. The environment's light is in the two indirect parts.";
  return familyOf(pass) === "Light" ? "Black, because nothing in view reflects light in this way." : null;
}

export function passBar({ shown, change }) {
  const firstOf = (family) => (family === "Light" && !doc.lamps ? "indirect_diffuse" : FAMILIES[family][0][0]);
  const choices = Object.keys(FAMILIES).map((name) => [name, name]);
  const families = segments({ label: "Show", choices }, "", (family) => change({ shown: firstOf(family) }));
  const members = ["Light", "Passes"].map((label) =>
    segments({ label, choices: FAMILIES[label] }, "", (pass) => change({ shown: pass })),
  );
  return {
    element: html(".floating.passes", {}, families, members),
    refresh() {
      families.set(familyOf(shown.shown));
      for (const row of members) {
        row.hidden = row.ariaLabel !== familyOf(shown.shown);
        row.set(shown.shown);
      }
    },
    caption: ({ isBlack, settings }) => (isBlack ? whyBlack(settings.shown ?? "rgba") : null),
  };
}
