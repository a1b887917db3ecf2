// One node: its name, the length of its spread, its pins and its error.

import { heaviness } from "../common/captions.js";
import { html, show } from "../common/dom.js";
import { pinRow } from "./pin.js";
import { socket } from "./socket.js";

const ALWAYS_SHOWN = 3;
/** @type {NodeType} */
const UNKNOWN = { category: "", help: "", output: "unknown", pins: [] };
const USUAL = ["base_color", "metallic", "roughness", "objects", "lights", "environment", "camera"];

export class Node {
  #actions;
  #type;
  #rows = new Map();
  #main = [];
  #offered = null; // the kind of the wire that is being dragged over it
  #error;
  #length = html("output", { title: "The length of its spread" });
  #body = html(".pins");
  #problem = html("p.problem", { role: "alert" });
  #weight = html("p.heavy", { role: "status" });
  #expander = html("button.link.more", { onclick: () => this.#fold() });

  constructor(state, type = UNKNOWN, actions) {
    this.#actions = actions;
    this.#type = type;
    this.output = type.output;
    this.name = state.name;
    this.state = state;
    this.pins = [];
    this.outlet = socket(".outlet", type.output, `Wire from ${state.name}`, actions.outlet);
    const onclick = () => actions.edit([["remove", state.name]]);
    // Only the node itself takes these keys. In one of its controls, they are a slip of the hand.
    const onkeydown = (event) =>
      event.target === this.element && ["Delete", "Backspace"].includes(event.key) && onclick();
    const remove = html("button.link", { "aria-label": `Delete ${state.name}`, title: "Delete", onclick }, "×");
    this.element = html(
      "article.node",
      { "data-name": state.name, "data-kind": type.output, "aria-label": `${state.name}, ${state.type}`, onkeydown },
      html(
        "header",
        { title: type.help, onpointerdown: (down) => down.button || actions.onGrab(down) },
        html("b", {}, state.name),
        html("span", {}, state.type),
        remove,
        this.#length,
        this.outlet,
      ),
      this.#body,
      this.#problem,
      this.#weight,
    );
  }

  address = (pin) => `${this.state.name}.${pin.name}`;
  inlet = (name) => this.#rows.get(name).element.firstChild;
  pinAt = (element) => this.pins.find(({ name }) => this.#rows.get(name)?.element.contains(element));

  moveTo([x, y]) {
    this.element.style.translate = `${x}px ${y}px`;
  }

  /** Dim the pins that cannot take a wire of this kind, and if `isUnder` it, unfold those that can. Null ends that. */
  offer(kind, isUnder) {
    const offered = isUnder ? kind : null;
    if (this.#offered !== offered) {
      this.#offered = offered;
      this.#showRows();
    }
    for (const pin of this.pins)
      this.#rows.get(pin.name)?.element.classList.toggle("refusing", kind !== null && !pin.accepts.includes(kind));
  }

  present(state, error, isHeavy) {
    [this.state, this.#error] = [state, error];
    const known = [...this.#type.pins, ...state.furtherPins];
    const strays = Object.keys(state.inputs).filter((name) => !known.some((pin) => pin.name === name));
    this.pins = [...known, ...strays.map((name) => ({ name, kind: "unknown", accepts: [] }))];

    const hasUsual = this.pins.some((pin) => USUAL.includes(pin.name));
    const isMain = (pin, index) =>
      pin.required ||
      pin.name in state.inputs ||
      (pin.name === "name" && pin.kind === "choice") ||
      (hasUsual ? USUAL.includes(pin.name) : index < ALWAYS_SHOWN || this.pins.length === ALWAYS_SHOWN + 1);
    this.#main = this.pins.filter(isMain);
    this.#showRows();

    Object.assign(this.#weight, { hidden: !isHeavy, textContent: isHeavy ? `Heavy: it leads to ${heaviness()}.` : "" });
    Object.assign(this.#length, { hidden: state.length === null, textContent: state.length?.toLocaleString("en") });
    Object.assign(this.#problem, {
      hidden: !error,
      textContent: error && [error.pin, error.reason].filter(Boolean).join(": "),
    });
    this.element.classList.toggle("failed", Boolean(error));
  }

  #showRows() {
    const isUnfolded = this.#actions.unfolded.includes(this.name);
    const folded = this.pins.filter((pin) => !this.#main.includes(pin));
    const pins = isUnfolded ? this.pins : this.#main;
    // These come last, so that the rows which the pointer is heading for stay put.
    const offered = isUnfolded ? [] : folded.filter((pin) => pin.accepts.includes(this.#offered));
    Object.assign(this.#expander, {
      textContent: isUnfolded ? "Fewer" : `${folded.length} more`,
      ariaExpanded: `${isUnfolded}`,
    });
    const rows = (listed) => listed.map((pin) => this.#row(pin));
    show(this.#body, rows(pins), folded.length > 0 && this.#expander, rows(offered));
  }

  #row(pin) {
    const input = this.state.inputs[pin.name];
    if (!this.#rows.get(pin.name)?.update(pin, input))
      this.#rows.set(pin.name, pinRow(pin, input, this.address(pin), this.#actions));
    const { element } = this.#rows.get(pin.name);
    element.classList.toggle("failed", this.#error?.pin === pin.name);
    return element;
  }

  #fold() {
    const { unfolded, onResize } = this.#actions;
    if (unfolded.includes(this.name)) unfolded.splice(unfolded.indexOf(this.name), 1);
    else unfolded.push(this.name);
    this.#showRows();
    onResize();
  }
}
