// One input of a node: its socket, and a control for each value of its spread.

import { control, sentence } from "../common/controls.js";
import { button, html } from "../common/dom.js";
import { chooseFile } from "../common/files.js";
import { askText } from "../common/notices.js";
import { socket } from "./socket.js";

// All edits between two presses of the pointer, or of a key, are one step of the history.
let gesture = 0;
for (const name of ["pointerdown", "keydown"])
  addEventListener(name, (event) => /** @type {KeyboardEvent} */ (event).repeat || gesture++, { capture: true });

const valuesOf = (pin, input) => (input ? input.values : pin.typed && pin.default !== null ? [pin.default] : undefined);

/** A row can show a new input in place, and so stay under the pointer, as long as this stays the same. */
const shapeOf = (pin, input) =>
  JSON.stringify([
    pin, // a CustomMaterial's pins change with its model
    valuesOf(pin, input)?.map((value) => (typeof value === "string" && pin.kind !== "choice" ? value : 0)) ?? input,
  ]);

/** A value to start from, for a pin that has no default. */
function firstValue({ kind, low, choices, name }) {
  const number = Math.max(low ?? 0, 1);
  return (
    { bool: false, choice: choices[0], color: 0.5, vector: name === "up" ? [0, 1, 0] : number, text: "0" }[kind] ??
    number
  );
}

function pathControl(pin, value, folder, onChange) {
  async function onclick() {
    const kinds =
      pin.name === "model"
        ? ["shading"]
        : pin.choices.length
          ? ["environment", "image"]
          : ["model", "image", "environment"];
    const file = await chooseFile("Choose a file", kinds, { under: folder, builtIn: pin.choices });
    if (file) onChange(file.name);
  }
  const made = html("button.path", { onclick, title: value }, html("span", {}, pin.label), value ?? "Choose…");
  return Object.assign(made, { set: () => {} });
}

function valueControl(pin, value, folder, onChange) {
  if (pin.kind === "path") return pathControl(pin, value, folder, onChange);
  if (pin.kind === "choice" || !pin.choices.length) return control(pin, value, onChange);
  // A colour or a seed that also takes words.
  const [other, start] = pin.kind === "color" ? ["colour", "#808080"] : ["number", 0];
  const isWord = typeof value === "string";
  const words = control({ ...pin, kind: "choice", choices: [...pin.choices, other] }, isWord ? value : other, (word) =>
    onChange(word === other ? start : word),
  );
  const figure = !isWord && control({ ...pin, label: sentence(other) }, value, onChange);
  return Object.assign(html(".stack", {}, words, figure), { set: (next) => figure && figure.set(next) });
}

/** `update(pin, input)` shows a new state of the pin, or returns false if that needs a new row. */
export function pinRow(pin, input, address, { edit, folder, inlet }) {
  const [shape, label, values] = [shapeOf(pin, input), sentence(pin.name), valuesOf(pin, input)];
  let written = input?.written ?? values;
  let unanswered = 0;
  const put = (value) => edit([["set", address, value]]);
  // One number in a list of colours or vectors would be read as a component.
  const filled = (value) =>
    ["color", "vector"].includes(pin.kind) && typeof value === "number" ? [value, value, value] : value;
  const spread = (list) => (list.length === 1 ? list[0] : list.map(filled));

  async function change(index, value) {
    written = (written ?? [null]).with(index, value);
    unanswered++;
    // Until the answer to the last of these edits, the controls are ahead of what the server says.
    await edit([["set", address, spread(written)]], `${gesture} ${address}`).finally(() => {
      if (!--unanswered) update(pin, input);
    });
  }
  const labelOf = (index) =>
    values.length === 1 ? label : pin.kind === "vector" && index ? "" : `${label} ${index + 1}`;
  const controls = values?.map((value, index) =>
    valueControl({ ...pin, label: labelOf(index) }, value, folder, (next) => change(index, next)),
  );

  const tool = (text, title, onclick) => html("button", { title, "aria-label": `${title}: ${label}`, onclick }, text);
  async function type() {
    const now = written ? spread(written) : "";
    const hint = "One value, or a list of them in square brackets.";
    const text = await askText(label, hint, typeof now === "string" ? now : JSON.stringify(now), "Set");
    // Windows puts quotes round a path that is copied.
    if (text) await put(pin.kind === "path" ? text.trim().replace(/^"(.*)"$/, "$1") : text);
  }
  const tools = html(
    ".tools",
    {},
    pin.typed && tool("…", "Type the values", type),
    values && tool("+", "Add a value to the spread", () => put(spread([...written, written.at(-1)]))),
    values?.length > 1 && tool("−", "Drop the last value", () => put(spread(written.slice(0, -1)))),
    tool("×", "Back to the default", () => put(null)),
  );

  function withoutValues() {
    if (pin.kind === "path" && !input) return pathControl({ ...pin, label }, null, folder, put);
    const offer = pin.typed && !input && button("Set", () => put(firstValue(pin)), ".link");
    return html(".named", { title: pin.help }, html("span", {}, label), offer || html("small", {}, input?.summary));
  }
  const element = html(
    ".pin",
    { "data-pin": pin.name },
    socket(input?.wires.length ? ".wired" : "", pin.kind, `Wire to ${label}`, inlet(pin)),
    controls ?? withoutValues(),
    (pin.typed || input) && tools,
  );
  element.classList.toggle("set", Boolean(input));

  function update(nextPin, next) {
    if (shapeOf(nextPin, next) !== shape) return false;
    input = next;
    element.classList.toggle("set", Boolean(next));
    if (unanswered) return true;
    written = next?.written ?? valuesOf(pin, next);
    valuesOf(pin, next)?.forEach((value, index) => controls[index].set(value));
    return true;
  }
  return { element, update };
}
