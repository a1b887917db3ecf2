// One of the two models on show: its controls, and its card of formulas, verdicts and errors.

import { control, form, sentence } from "../common/controls.js";
import { html, show } from "../common/dom.js";
import { chooseFile } from "../common/files.js";
import { call } from "../common/link.js";

const LABELS = {
  albedo: "Diffuse",
  f0: "Specularity",
  specular: "Specularity",
  mx: "X roughness",
  my: "Y roughness",
  ior: "Refractive index",
  normalized: "Normalised",
};
const LAWS = {
  finite: "Finite",
  non_negative: "Never negative",
  reciprocity: "Reciprocity",
  energy: "Energy",
  distribution: "Distribution",
  sampling: "Sampling",
};
const MOST_UNFOLDED = 8;
const FROM_FILE = "/"; // no file in the folder has this name

function fault(name, { message, line, source = [] }) {
  const row = ([number, text]) => [
    html(number === line ? "code.faulty" : "code", {}, html("i", {}, `${number}`), text),
    number === line && html("p.problem", {}, message),
  ];
  return html(
    ".fault",
    { role: "alert" },
    html("p.hint", {}, `${name}${line ? `, line ${line}` : ""}. The last model that worked is still on show.`),
    source.some(([number]) => number === line) ? source.map(row) : html("p.problem", {}, message),
  );
}

function fits({ kind, low, high, choices }, value) {
  if (kind === "choice") return choices.includes(value);
  if (kind === "bool") return typeof value === "boolean";
  if (typeof value === "string") return kind === "color" && value.startsWith("#") && low <= 0 && high >= 1;
  if (kind === "integer" ? !Number.isInteger(value) : kind === "number" && typeof value !== "number") return false;
  return [value].flat().every((part) => typeof part === "number" && part >= low && part <= high);
}

export class Slot {
  name = null;
  values = {};
  #index;
  #builtIn;
  #onChange;
  #touched = {}; // what the user has set, which outlasts a reload of the file
  #laws = html("ul.laws");

  constructor(index, builtIn, onChange) {
    [this.#index, this.#builtIn, this.#onChange] = [index, builtIn, onChange];
    this.panel = html(`section.group.slot${index}`, { hidden: index > 0 });
    this.card = html(`section.card.slot${index}`, { hidden: index > 0 });
  }

  async choose(name, values = {}) {
    this.card.setAttribute("aria-busy", true);
    const model = await call("model", { slot: this.#index, name });
    this.#touched = { ...values };
    this.reloaded(model);
  }

  reloaded({ name, parameters, description, formulas, fault: found }) {
    this.name = name;
    const kept = (parameter) =>
      fits(parameter, this.#touched[parameter.name]) ? this.#touched[parameter.name] : parameter.default;
    this.values = Object.fromEntries(parameters.map((parameter) => [parameter.name, kept(parameter)]));
    const letter = () => html("b.letter", {}, "AB"[this.#index]);
    show(this.panel, html("h2", {}, html("span", {}, "Model ", letter())), this.#menu(), this.#controls(parameters));
    const formula = ({ text, image }) => (image ? html("img", { src: image, alt: text }) : html("code", {}, text));
    show(
      this.card,
      html(
        ".about",
        {},
        html("h3", {}, letter(), name),
        found ? fault(name, found) : [html("p.hint", {}, description), html(".formulas", {}, formulas.map(formula))],
      ),
      this.#laws,
    );
    this.#onChange();
  }

  /** Mark the verdicts as out of date. */
  doubt() {
    this.card.setAttribute("aria-busy", true);
  }

  judge(verdicts) {
    const row = ([law, { holds, summary }]) =>
      html(
        "li",
        { "data-law": law, "data-holds": `${holds}`, title: summary },
        html("i", { role: "img", "aria-label": holds ? "Holds" : "Broken" }, holds ? "✓" : "✕"),
        html("b", {}, LAWS[law] ?? sentence(law)),
        html("span", {}, summary),
      );
    show(this.#laws, Object.entries(verdicts).map(row));
    this.card.setAttribute("aria-busy", false);
  }

  #menu() {
    const choices = [...new Set([...this.#builtIn, this.name]), [FROM_FILE, "From a file…"]];
    const menu = control({ kind: "choice", label: "Model", choices }, this.name, async (name) => {
      if (name === FROM_FILE) menu.set(this.name);
      const file =
        name === FROM_FILE ? await chooseFile("Choose a .wgsl model or a MERL measurement", ["shading"]) : { name };
      if (file) await this.choose(file.name);
    });
    return menu;
  }

  #controls(parameters) {
    const { values } = this;
    let isLocked = "mx" in values && values.mx === values.my;
    const changed = (name) => {
      const names = isLocked && ["mx", "my"].includes(name) ? ["mx", "my"] : [name];
      for (const each of names) this.#touched[each] = values[each] = values[name];
      if (names.length > 1) controls.refresh();
      this.#onChange();
    };
    const controls = form(values, changed);
    const lock = () =>
      control(
        { kind: "bool", label: "Isotropic", help: "Keep X and Y roughness the same." },
        isLocked,
        (on) => (isLocked = on) && changed("mx"),
      );
    const field = (parameter) => [
      controls.field({
        ...parameter,
        label: LABELS[parameter.name] ?? sentence(parameter.name),
        help: `${parameter.name}: ${parameter.help}`,
      }),
      parameter.name === "my" && "mx" in values && lock(),
    ];
    if (parameters.length <= MOST_UNFOLDED) return parameters.map(field);
    const split = MOST_UNFOLDED - 2;
    return [
      parameters.slice(0, split).map(field),
      html("details", {}, html("summary", {}, "More"), html(".stack", {}, parameters.slice(split).map(field))),
    ];
  }
}
