// One node: its name, the length of its spread, its pins and its error.

import { html, show } from "../common/dom.js";
import { pinRow } from "./pin.js";

const ALWAYS_SHOWN = 3;
const USUAL = ["base_color", "metallic", "roughness", "objects", "lights", "environment", "camera"];

export class Node {
  #actions;
  #type;
  #rows = new Map();
  #isExpanded = false;
  #error = null;
  #length = html("output", { title: "The length of its spread" });
  #body = html(".pins");
  #problem = html("p.problem", { role: "alert" });

  constructor(state, type = { pins: [], output: "unknown" }, actions) {
    this.#actions = actions;
    this.#type = type;
    this.output = type.output;
    const grab = (handler) => (down) => {
      if (down.button) return;
      down.stopPropagation();
      handler(down);
    };
    this.outlet = html(".socket.outlet", {
      "data-kind": type.output,
      title: type.output,
      onpointerdown: grab(actions.onOutlet),
    });
    const onclick = () => actions.edit([["remove", state.name]]);
    const remove = html("button.link", { "aria-label": `Delete ${state.name}`, title: "Delete", onclick }, "×");
    this.element = html(
      "article.node",
      { "data-name": state.name, "data-kind": type.output },
      html(
        "header",
        { title: type.help, onpointerdown: grab(actions.onGrab) },
        html("b", {}, state.name),
        html("span", {}, state.type),
        remove,
        this.#length,
        this.outlet,
      ),
      this.#body,
      this.#problem,
    );
  }

  address = (pin) => `${this.state.name}.${pin.name}`;
  inlet = (name) => this.#rows.get(name).element.firstChild;
  pinAt = (element) => this.pins.find(({ name }) => this.#rows.get(name)?.element.contains(element));

  moveTo([x, y]) {
    this.element.style.translate = `${x}px ${y}px`;
  }

  /** Dim the pins that cannot take a wire of this kind. Null ends that. */
  offer(kind) {
    for (const pin of this.pins)
      this.#rows.get(pin.name)?.element.classList.toggle("refusing", kind !== null && !pin.accepts.includes(kind));
  }

  present(state, error) {
    [this.state, this.#error] = [state, error];
    const known = [...this.#type.pins, ...state.furtherPins];
    const strays = Object.keys(state.inputs).filter((name) => !known.some((pin) => pin.name === name));
    this.pins = [...known, ...strays.map((name) => ({ name, kind: "unknown", accepts: [] }))];

    const hasUsual = this.pins.some((pin) => USUAL.includes(pin.name));
    const isMain = (pin, index) =>
      pin.required ||
      pin.name in state.inputs ||
      pin.name === "name" ||
      (hasUsual ? USUAL.includes(pin.name) : index < ALWAYS_SHOWN || this.pins.length === ALWAYS_SHOWN + 1);
    const main = this.pins.filter(isMain);
    const rows = (this.#isExpanded ? this.pins : main).map((pin) => this.#row(pin));
    if (
      rows.some((row, index) => row !== this.#body.children[index]) ||
      rows.length !== this.#body.querySelectorAll(".pin").length
    ) {
      show(this.#body, rows, main.length < this.pins.length && this.#expander(this.pins.length - main.length));
    }

    Object.assign(this.#length, { hidden: state.length === null, textContent: state.length?.toLocaleString("en") });
    Object.assign(this.#problem, {
      hidden: !error,
      textContent: error && [error.pin, error.reason].filter(Boolean).join(": "),
    });
    this.element.classList.toggle("failed", Boolean(error));
  }

  #row(pin) {
    const input = this.state.inputs[pin.name];
    if (!this.#rows.get(pin.name)?.update(input))
      this.#rows.set(pin.name, pinRow(pin, input, this.address(pin), this.#actions));
    const { element } = this.#rows.get(pin.name);
    element.classList.toggle("failed", this.#error?.pin === pin.name);
    return element;
  }

  #expander(count) {
    const onclick = () => {
      this.#isExpanded = !this.#isExpanded;
      this.present(this.state, this.#error);
      this.#actions.onResize();
    };
    return html("button.link.more", { onclick }, this.#isExpanded ? "Fewer" : `${count} more`);
  }
}
