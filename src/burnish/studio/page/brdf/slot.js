// One of the two models on show: its controls, and its card of formulas, verdicts and errors.

import { control, dim, form, sentence } from "../common/controls.js";
import { button, html, show } from "../common/dom.js";
import { chooseFile, copyNote } from "../common/files.js";
import { call, offers } from "../common/link.js";
import { kept } from "../common/state.js";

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

function fault({ name, shown, fault: { message, line, source = [] } }, dismiss) {
  const standIn = shown === name ? "The last version that worked" : shown;
  const row = ([number, text]) => [
    html(number === line ? "code.faulty" : "code", {}, html("i", {}, `${number}`), text),
    number === line && html("p.problem", {}, message),
  ];
  return html(
    ".fault",
    { role: "alert" },
    html(
      "p.hint",
      {},
      `${name}${line ? `, line ${line}` : ""}. ${standIn} is on show until that is mended. `,
      shown !== name && button("Dismiss", dismiss, ".link"),
    ),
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
  /** @type {Record<string, any>} */
  values = {};
  #index;
  #own;
  #onChange;
  #shown; // the name of the model in force
  #fields = new Map();
  #laws = html("ul.laws");

  constructor(index, first, onChange) {
    [this.#index, this.#onChange] = [index, onChange];
    // `values` are those that the user has set. `broken` is a file that takes over from `name` once it compiles.
    this.#own = kept(`model ${index}`, { ...structuredClone(first), broken: null, isUnfolded: false });
    this.panel = html(`section.group.slot${index}`, { hidden: index > 0 });
    this.card = html(`section.card.slot${index}`, { hidden: index > 0 });
  }

  get isLoaded() {
    return Boolean(this.#shown);
  }

  get chosen() {
    return structuredClone({ name: this.#own.name, values: this.#own.values });
  }

  /** Give a new socket this slot's model. */
  async load() {
    const { name, broken } = this.#own;
    const answers = [name, broken].filter(Boolean).map((each) => call("model", { slot: this.#index, name: each }));
    this.present((await Promise.all(answers)).at(-1));
  }

  /** Without `values`, another model starts from its defaults. */
  async choose(name, values) {
    this.doubt();
    const model = await call("model", { slot: this.#index, name });
    if (values) Object.assign(this.#own, { name, values: { ...values } });
    this.present(model);
  }

  present(model) {
    const { name, shown, parameters, description, formulas } = model;
    const own = this.#own;
    if (!model.fault && name !== own.name) Object.assign(own, { name, values: {} });
    [own.broken, this.#shown] = [name === own.name ? null : name, shown];
    const valueOf = (parameter) =>
      fits(parameter, own.values[parameter.name]) ? own.values[parameter.name] : parameter.default;
    this.values = Object.fromEntries(parameters.map((parameter) => [parameter.name, valueOf(parameter)]));
    const letter = () => html("b.letter", {}, "AB"[this.#index]);
    const note = copyNote(name) && html("p.hint", {}, copyNote(name));
    show(
      this.panel,
      html("h2", {}, html("span", {}, "Model ", letter())),
      this.#menu(),
      note,
      this.#controls(parameters),
    );
    const formula = ({ text, image }) => (image ? html("img", { src: image, alt: text }) : html("code", {}, text));
    const about = model.fault
      ? fault(model, () => this.choose(shown))
      : [html("p.hint", {}, description), html(".formulas", {}, formulas.map(formula))];
    show(this.card, html(".about", {}, html("h3", {}, letter(), shown), about), this.#laws);
    this.#onChange();
  }

  /** Dim the controls of these parameters, and no others. */
  dim(idle) {
    for (const [name, field] of this.#fields) dim(field, idle.includes(name));
  }

  /** Mark the verdicts as out of date. */
  doubt() {
    this.card.ariaBusy = "true";
  }

  judge(verdicts) {
    const row = ([law, { holds, summary }]) =>
      html(
        "li",
        { "data-law": law, "data-holds": `${holds}` },
        html("i", { role: "img", "aria-label": holds ? "Holds" : "Broken" }, holds ? "✓" : "✕"),
        html("b", {}, LAWS[law] ?? sentence(law)),
        html("span", {}, summary),
      );
    show(this.#laws, Object.entries(verdicts).map(row));
    this.card.ariaBusy = "false";
  }

  #menu() {
    const choices = [...new Set([...offers.models, this.#shown]), [FROM_FILE, "From a file…"]];
    const menu = control({ kind: "choice", label: "Model", choices }, this.#shown, async (name) => {
      try {
        const file =
          name === FROM_FILE ? await chooseFile("Choose a .wgsl model or a MERL measurement", ["shading"]) : { name };
        if (file) await this.choose(file.name);
      } finally {
        menu.set(this.#shown);
      }
    });
    return menu;
  }

  #controls(parameters) {
    const { values } = this;
    let isLocked = "mx" in values && values.mx === values.my;
    const changed = (name) => {
      const names = isLocked && ["mx", "my"].includes(name) ? ["mx", "my"] : [name];
      for (const each of names) this.#own.values[each] = values[each] = values[name];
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
    const labelled = ({ name, help, ...rest }) => ({
      ...rest,
      name,
      label: Object.hasOwn(LABELS, name) ? LABELS[name] : sentence(name),
      help: `${name}: ${help}`,
    });
    this.#fields = new Map(parameters.map((parameter) => [parameter.name, controls.field(labelled(parameter))]));
    const field = ({ name }) => [this.#fields.get(name), name === "my" && "mx" in values && lock()];
    const folding = { open: this.#own.isUnfolded, ontoggle: (event) => (this.#own.isUnfolded = event.target.open) };
    if (parameters.length <= MOST_UNFOLDED) return parameters.map(field);
    const split = MOST_UNFOLDED - 2;
    return [
      parameters.slice(0, split).map(field),
      html("details", folding, html("summary", {}, "More"), html(".stack", {}, parameters.slice(split).map(field))),
    ];
  }
}
