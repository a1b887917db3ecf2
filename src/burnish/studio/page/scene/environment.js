// The light from all round, and what is seen behind the scene.

import { control, dim, segments } from "../common/controls.js";
import { lastPart, section } from "../common/dom.js";
import { chooseFile } from "../common/files.js";
import { call, offers } from "../common/link.js";
import { busy, clearErrors } from "../common/notices.js";
import { doc } from "../common/document.js";

const FROM_FILE = "/"; // no file in the folder has this name
const BACKDROPS = [
  ["transparent", "None"],
  ["env", "Environment"],
  ["colour", "Colour"],
];

export function environmentPanel({ changed, shown, change, field }) {
  async function use(name) {
    if (name) await busy(`Reading ${name}`, () => call("environment", { name }));
    clearErrors();
    change({ environment: name || null });
  }
  const menu = control({ kind: "choice", label: "Light", choices: [] }, "", async (name) => {
    const file =
      name === FROM_FILE
        ? await chooseFile("Choose an environment", ["environment", "image"]).finally(refresh)
        : { name };
    if (file) await use(file.name).finally(refresh);
  });
  const sliders = [
    field({ name: "rotation", kind: "number", low: -180, high: 180, unit: "°" }),
    field({ name: "intensity", kind: "number", low: 0, high: 4 }),
  ];

  let colour = "#808080";
  const backdrop = segments({ label: "Background", choices: BACKDROPS }, "", (kind) =>
    change({ background: kind === "colour" ? colour : kind }),
  );
  const tint = control({ kind: "color", label: "Colour", low: 0, high: 1 }, colour, (background) =>
    change({ background }),
  );
  const blur = field({ name: "blur", kind: "number", low: 0, high: 1 });

  function refresh() {
    const named = [...new Set([...offers.skies, "none", changed.environment ?? "none"])];
    menu.offer([["", "Scene's own"], ...named.map((name) => [name, lastPart(name)]), [FROM_FILE, "From a file…"]]);
    menu.set(changed.environment ?? "");
    const isDark = changed.environment ? changed.environment === "none" : !("intensity" in doc.own);
    for (const slider of [...sliders, blur]) dim(slider, isDark);
    const isColour = !["transparent", "env", "photo"].includes(shown.background);
    backdrop.set(isColour ? "colour" : shown.background);
    if (isColour) tint.set((colour = shown.background));
    [tint.hidden, blur.hidden] = [!isColour, shown.background !== "env"];
  }
  return {
    element: [section("Environment", menu, sliders), section("Background", backdrop, tint, blur)],
    refresh,
    use,
  };
}
