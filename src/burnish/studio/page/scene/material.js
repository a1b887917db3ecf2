// The material of the object that was clicked.

import { control, hexFromColor, sentence } from "../common/controls.js";
import { button, html, show } from "../common/dom.js";
import { call, latest } from "../common/link.js";

const MAIN_OF_PBR = ["base_color", "metallic", "roughness"];
const MAIN_OF_OTHERS = 4;

export function materialPanel(presets, redraw) {
  const element = html("section.group.material");
  let isExpanded = false;

  async function edit(index, change) {
    const material = await call("edit_material", { index, ...change });
    redraw();
    return material;
  }
  const slide = latest(
    (index, name, value) => edit(index, { values: { [name]: value } }),
    (index, name) => `${index} ${name}`,
  );

  function swatch(material, [name, { base_color, metallic }]) {
    const onclick = async () => present(await edit(material.index, { preset: name }));
    const look = metallic ? "button.swatch.metal" : "button.swatch";
    const made = html(look, {
      title: sentence(name),
      "aria-label": sentence(name),
      "aria-pressed": `${material.preset === name}`,
      onclick,
    });
    made.style.setProperty("--colour", hexFromColor(base_color));
    return made;
  }

  function present(material) {
    if (!material)
      return show(element, html("h2", {}, "Material"), html("p.hint", {}, "Click an object to change its material."));
    const { index, parameters, values, model, maps } = material;
    const revert = button("Revert", async () => present(await edit(index, {})), ".link");
    revert.hidden = !material.changed;
    const field = (parameter) =>
      control(parameter, values[parameter.name], (value) => {
        revert.hidden = false;
        slide(index, parameter.name, value);
      });
    const main =
      model === "pbr"
        ? parameters.filter(({ name }) => MAIN_OF_PBR.includes(name))
        : parameters.slice(0, MAIN_OF_OTHERS);
    const ontoggle = (event) => (isExpanded = event.target.open);
    return show(
      element,
      html("h2", {}, "Material", revert),
      html(
        "p.subject",
        {},
        html("b", {}, material.name || `Object ${index + 1}`),
        html("span", {}, material.preset ?? model),
      ),
      html(
        ".swatches",
        {},
        Object.entries(presets).map((preset) => swatch(material, preset)),
      ),
      main.map(field),
      maps.length > 0 &&
        html("p.hint", {}, `With maps for ${maps.map((map) => map.slice(0, -4).replaceAll("_", " ")).join(", ")}.`),
      html(
        "details",
        { open: isExpanded, ontoggle },
        html("summary", {}, "More"),
        html(".stack", {}, parameters.filter((parameter) => !main.includes(parameter)).map(field)),
      ),
    );
  }

  present(null);
  return { element, select: async (index) => present(index === null ? null : await call("material", { index })) };
}
