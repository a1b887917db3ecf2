// The Scene view: the picture, and the controls of its light and look.

import { control, form, segments } from "../common/controls.js";
import { button, html, section, show } from "../common/dom.js";
import { chooseFile } from "../common/files.js";
import { call } from "../common/link.js";
import { busy, clearErrors } from "../common/notices.js";
import { Orbit } from "../common/orbit.js";
import { Picture } from "../common/picture.js";
import { onPiece, piece } from "../common/piece.js";
import { materialPanel } from "./material.js";
import { copyRecipe, savePicture } from "./output.js";

const LIGHT_PARTS = [
  ["direct_diffuse", "Direct diffuse"],
  ["direct_specular", "Direct specular"],
  ["indirect_diffuse", "Indirect diffuse"],
  ["indirect_specular", "Indirect specular"],
  ["emission", "Emission"],
];
const DATA_PASSES = [
  ["albedo", "Albedo"],
  ["normal", "Normal"],
  ["roughness", "Roughness"],
  ["metallic", "Metallic"],
  ["depth", "Depth"],
  ["id", "Id"],
];
const CURVE_NAMES = { neutral: "Neutral", agx: "AgX", aces: "ACES", none: "None" };
const USUAL = { rotation: 0, intensity: 1, exposure: 0, tonemap: "neutral", shadows: true };
const FROM_FILE = "/"; // no file in the folder has this name

/** The picture, its parts of the light, or its data; then which one. */
function passBar(onChange) {
  const families = { picture: [["rgba"]], light: LIGHT_PARTS, data: DATA_PASSES };
  const members = html("");
  function enter(family) {
    const choices = families[family];
    show(members, segments({ label: "Pass", choices }, choices[0][0], onChange)).hidden = choices.length === 1;
    onChange(choices[0][0]);
  }
  members.hidden = true;
  const choices = [
    ["picture", "Picture"],
    ["light", "Light"],
    ["data", "Passes"],
  ];
  return html(".floating.passes", {}, segments({ label: "Show", choices }, "picture", enter), members);
}

export function sceneView({ skies, toneCurves, presets, device }) {
  const changed = {}; // only what the user has set; the rest follows the scene
  const shown = { ...USUAL, blur: 0 };
  let scale = 1;

  const settings = () => piece && { ...changed, dressed: true, view: orbit.view };
  const output = () => ({ ...settings(), size: picture.size.map((side) => side * scale) });
  const picture = new Picture("picture", settings);
  const material = materialPanel(presets, () => picture.redraw());
  const orbit = new Orbit(picture, {
    async onClick(event) {
      const asked = { ...settings(), size: picture.size, at: picture.placeOf(event) };
      const found = await busy("Finding the object", () => call("pick", asked));
      if (found) await material.select(found.index);
    },
  });

  function change(name, value) {
    changed[name] = shown[name] = value;
    refresh();
    picture.redraw();
  }
  const controls = form(shown, (name) => change(name, shown[name]));
  const { field } = controls;

  const environment = control({ kind: "choice", label: "Light", choices: [] }, "", async (name) => {
    const file =
      name === FROM_FILE
        ? await chooseFile("Choose an environment", ["environment", "image"]).finally(refresh)
        : { name };
    if (file) await useEnvironment(file.name).finally(refresh);
  });
  async function useEnvironment(name) {
    if (name) await busy(`Reading ${name}`, () => call("environment", { name }));
    clearErrors();
    change("environment", name || null);
  }

  const backdrops = [
    ["transparent", "None"],
    ["env", "Environment"],
    ["colour", "Colour"],
  ];
  let colour = "#808080";
  const backdrop = segments({ label: "Background", choices: backdrops }, "", (kind) =>
    change("background", kind === "colour" ? colour : kind),
  );
  const tint = control({ kind: "color", label: "Colour", low: 0, high: 1 }, colour, (value) =>
    change("background", (colour = value)),
  );
  const blur = field({ name: "blur", kind: "number", low: 0, high: 1 });
  const lens = control({ kind: "number", label: "Field of view", low: 5, high: 120, unit: "°" }, 40, (fov) =>
    orbit.setLens(fov),
  );
  const scales = segments(
    {
      label: "Saved size",
      choices: [
        [1, "1×"],
        [2, "2×"],
        [3, "3×"],
      ],
    },
    scale,
    (value) => (scale = value),
  );
  const counts = html("p.hint");

  function refresh() {
    Object.assign(shown, USUAL, piece.own, changed);
    if (changed.environment)
      Object.assign(shown, { rotation: changed.rotation ?? 0, intensity: changed.intensity ?? 1 });
    controls.refresh();
    const named = [...new Set([...skies, "none", changed.environment ?? "none"])];
    environment.offer([
      ["", "Scene's own"],
      ...named.map((name) => [name, name.split("/").pop()]),
      [FROM_FILE, "From a file…"],
    ]);
    environment.set(changed.environment ?? "");
    const isColour = !["transparent", "env"].includes(shown.background);
    backdrop.set(isColour ? "colour" : shown.background);
    if (isColour) tint.set(shown.background);
    [tint.hidden, blur.hidden] = [!isColour, shown.background !== "env"];
    const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
    counts.textContent = `${count(piece.objects, "object")}, ${count(piece.triangles, "triangle")}`;
  }

  const panel = html(
    "aside",
    {},
    material.element,
    section(
      "Environment",
      environment,
      field({ name: "rotation", kind: "number", low: -180, high: 180, unit: "°" }),
      field({ name: "intensity", kind: "number", low: 0, high: 4 }),
    ),
    section("Background", backdrop, tint, blur),
    section(
      "Look",
      field({ name: "exposure", kind: "number", low: -6, high: 6 }),
      field({
        name: "tonemap",
        kind: "segments",
        label: "Tone curve",
        choices: toneCurves.map((name) => [name, CURVE_NAMES[name] ?? name]),
      }),
      field({ name: "shadows", kind: "bool" }),
      field({ name: "ground", kind: "bool", label: "Ground shadow" }),
    ),
    section(["Camera", button("Reset view", () => orbit.reset(), ".link")], lens),
    section("Saved size", scales),
    html("footer.group", {}, counts, html("p.hint", {}, device)),
  );

  picture.element.addEventListener("shown", ({ detail }) => orbit.view || lens.set(detail.view.fov));
  onPiece((isNew) => {
    refresh();
    material.select(null);
    if (isNew) orbit.reset();
    else picture.redraw();
  });

  return {
    title: "Scene",
    element: html(
      ".scene",
      {},
      html(
        ".stage",
        {},
        picture.element,
        passBar((name) => change("shown", name)),
      ),
      panel,
    ),
    actions: [
      button("Copy command", () => copyRecipe(output()), ".quiet"),
      button("Save picture", () => savePicture(output()), ".primary"),
    ],
    useEnvironment,
  };
}
