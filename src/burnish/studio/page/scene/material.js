// The material of the selected object.

import { control, hexFromColor, sentence } from "../common/controls.js";
import { button, html, show } from "../common/dom.js";
import { offers } from "../common/link.js";
import { change, doc } from "../common/document.js";

const MAIN_OF_PBR = ["base_color", "metallic", "roughness"];
const MAIN_OF_OTHERS = 4;

export function materialPanel(redraw) {
  const element = html("section.group.material");
  let isExpanded = false;

  /** @param {string | null} key */
  async function edit(index, changes, key = null) {
    const material = await change("edit_material", { index, ...changes }, key);
    redraw();
    return material;
  }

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
      return show(
        element,
        html("h2", {}, "Material"),
        html("p.hint", {}, "Choose an object, in the list or the picture, to change its material."),
      );
    const { index, parameters, values, model, maps } = material;
    const revert = button("Revert", async () => present(await edit(index, {})), ".link");
    revert.hidden = !material.changed;
    function field(parameter) {
      const { name } = parameter;
      const made = control(parameter, values[name], async (value) => {
        try {
          values[name] = (await edit(index, { values: { [name]: value } }, `material ${index} ${name}`)).values[name];
          revert.hidden = false;
        } catch (error) {
          made.set(values[name]);
          throw error;
        }
      });
      return made;
    }
    const main =
      model === "pbr"
        ? parameters.filter(({ name }) => MAIN_OF_PBR.includes(name))
        : parameters.slice(0, MAIN_OF_OTHERS);
    const ontoggle = (event) => (isExpanded = event.target.open);
    return show(
      element,
      html("h2", {}, "Material", revert),
      html("p.subject", {}, html("b", {}, material.title), html("span", {}, material.preset ?? model)),
      html(
        ".swatches",
        {},
        Object.entries(offers.presets).map((preset) => swatch(material, preset)),
      ),
      main.map(field),
      Boolean(doc.patch) &&
        html("p.hint", {}, "Changes here are not saved in the patch. Make those in the Patch view."),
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
  return { element, present };
}
