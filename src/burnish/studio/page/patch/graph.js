// The nodes of a patch and the wires between them.

import { drag, show, svg } from "../common/dom.js";
import { search } from "../common/search.js";
import { freePlace, NODE_WIDTH, placeTheRest } from "./layout.js";
import { Node } from "./node.js";
import { Sheet } from "./sheet.js";

function curve([x0, y0], [x1, y1]) {
  const pull = Math.max(36, Math.abs(x1 - x0) / 2);
  return `M${x0} ${y0}C${x0 + pull} ${y0} ${x1 - pull} ${y1} ${x1} ${y1}`;
}

export class Graph {
  #types;
  #actions;
  #sheet = new Sheet(() => this.#select(null));
  #wires = svg("svg.wires");
  #nodes = new Map();
  #places = new Map();
  #firstPlaces = new Map(); // where undo returns a node that the file gives no place
  #selected = null;
  #wantsFit = false;

  /** `edit(steps)` changes the patch, and `slide(steps, gesture)` does so for a control that is being dragged. */
  constructor(types, { edit, slide }) {
    this.#types = types;
    this.#actions = { edit, slide, onResize: () => this.#drawWires() };
    this.element = this.#sheet.element;
    this.#sheet.content.append(this.#wires);
    this.element.addEventListener(
      "dblclick",
      (event) => event.target === this.element && this.addBySearch(this.#sheet.placeOf(event)),
    );
  }

  places = () => Object.fromEntries([...this.#nodes.keys()].map((name) => [name, this.#places.get(name)]));

  present({ nodes, error, folder }, isNew) {
    const types = new Map(nodes.map(({ name, type }) => [name, type]));
    for (const [name, node] of this.#nodes) {
      if (!isNew && types.get(name) === node.state.type) continue;
      node.element.remove();
      this.#nodes.delete(name);
    }
    if (isNew) [this.#places, this.#firstPlaces, this.#wantsFit] = [new Map(), new Map(), true];
    for (const state of nodes) {
      const node = this.#nodes.get(state.name) ?? this.#create(state, folder);
      node.present(state, error?.node === state.name ? error : null);
      const place = state.place ?? this.#firstPlaces.get(state.name);
      if (place) this.#places.set(state.name, place);
    }
    this.settle();
  }

  /** Place the nodes and draw the wires. This needs their sizes, so it waits until the editor is on show. */
  settle() {
    if (!this.element.clientWidth) return;
    const nodes = [...this.#nodes.values()];
    placeTheRest(
      nodes.map((node) => node.state),
      this.#places,
      (name) => this.#nodes.get(name).element.offsetHeight,
    );
    for (const node of nodes) node.moveTo(this.#places.get(node.state.name));
    this.#firstPlaces = new Map([...this.#places, ...this.#firstPlaces]);
    if (this.#wantsFit) this.fit();
    this.#drawWires();
  }

  fit() {
    this.#wantsFit = false;
    const corners = this.#boxes().flatMap(([x, y, height]) => [
      [x, y],
      [x + NODE_WIDTH, y + height],
    ]);
    const extreme = (pick) => [0, 1].map((axis) => pick(...corners.map((corner) => corner[axis])));
    if (corners.length) this.#sheet.fit(extreme(Math.min), extreme(Math.max));
  }

  /** With `wire`, offer only the types that can take it ({ source }) or give it ({ node, pin }), and connect it. */
  async addBySearch(place = this.#emptySpot(), wire = null) {
    const inlet = (type) => type.pins.find((pin) => pin.accepts.includes(wire.source.output));
    const suits = (type) => !wire || (wire.source ? inlet(type) : wire.pin.accepts.includes(type.output));
    const entries = Object.entries(this.#types).filter(([, type]) => suits(type));
    const chosen = await search(
      "Add a node",
      entries.map(([name, type]) => ({ title: name, detail: type.help, tag: type.category, value: name })),
    );
    if (!chosen) return;
    const stem = chosen.replace(/(?<=[a-z])(?=[A-Z])/g, "_").toLowerCase();
    let name = stem;
    for (let number = 2; this.#nodes.has(name); number++) name = `${stem}${number}`;
    const steps = [
      ["add", chosen, name],
      ["move", name, ...place.map(Math.round)],
    ];
    if (wire?.source)
      steps.push(["connect", wire.source.state.name, `${name}.${inlet(this.#types[chosen]).name}`, false]);
    else if (wire) steps.push(["connect", name, wire.node.address(wire.pin), wire.pin.collects]);
    await this.#actions.edit(steps);
    const added = this.#nodes.get(name);
    this.#select(added);
    if (added && !this.#sheet.shows(added.element)) this.fit();
  }

  async removeSelected() {
    if (this.#selected?.element.isConnected) await this.#actions.edit([["remove", this.#selected.state.name]]);
  }

  #boxes() {
    return [...this.#nodes].map(([name, node]) => [...this.#places.get(name), node.element.offsetHeight]);
  }

  #emptySpot() {
    return freePlace(
      this.#sheet.middleOf(this.element).map((middle) => middle - NODE_WIDTH / 2),
      this.#boxes(),
    );
  }

  #create(state, folder) {
    const node = new Node(state, this.#types[state.type], {
      ...this.#actions,
      folder,
      onGrab: (down) => this.#dragNode(down, node),
      onOutlet: (down) => this.#dragFrom(down, node),
      onInlet: (down, pin) => this.#dragInlet(down, node, pin),
    });
    node.element.addEventListener("pointerdown", () => this.#select(node), { capture: true });
    this.#sheet.content.append(node.element);
    this.#nodes.set(state.name, node);
    return node;
  }

  #select(node) {
    this.#selected?.element.classList.remove("selected");
    (this.#selected = node)?.element.classList.add("selected");
  }

  #drawWires() {
    const lines = [...this.#nodes.values()].flatMap((node) =>
      Object.entries(node.state.inputs).flatMap(([pin, { wires }]) =>
        wires
          .filter((name) => this.#nodes.has(name))
          .map((name) => {
            const source = this.#nodes.get(name);
            const d = curve(this.#sheet.middleOf(source.outlet), this.#sheet.middleOf(node.inlet(pin)));
            return svg(source.state.length > 1 ? "path.many" : "path", { d, "data-kind": source.output });
          }),
      ),
    );
    show(this.#wires, lines);
  }

  #dragNode(down, node) {
    const { name } = node.state;
    let place = this.#places.get(name);
    const move = (_, x, y) => {
      place = [place[0] + x / this.#sheet.zoom, place[1] + y / this.#sheet.zoom];
      node.moveTo(place);
      this.#drawWires();
    };
    drag(down, move, (_, moved) => moved && this.#actions.edit([["move", name, ...place.map(Math.round)]]));
  }

  /** Draw a wire from `socket` to the pointer. `drop` gets the node and the pin under it when it is let go. */
  #dragWire(down, socket, kind, drop) {
    const line = svg("path.loose", { "data-kind": kind });
    const isOutlet = socket.classList.contains("outlet");
    this.#wires.append(line);
    const move = (event) => {
      const ends = [this.#sheet.middleOf(socket), this.#sheet.placeOf(event)];
      line.setAttribute("d", curve(...(isOutlet ? ends : ends.reverse())));
    };
    drag(down, move, (up, moved) => {
      line.remove();
      for (const node of this.#nodes.values()) node.offer(null);
      const under = document.elementFromPoint(up.clientX, up.clientY);
      const node = [...this.#nodes.values()].find(({ element }) => element.contains(under));
      if (moved) drop(up, node, node?.pinAt(under));
    });
  }

  /** `lifted` is the address that the wire was picked up from, if it is not a new one. */
  #dragFrom(down, source, lifted = null) {
    const { name } = source.state;
    for (const node of this.#nodes.values()) if (node !== source) node.offer(source.output);
    this.#dragWire(down, source.outlet, source.output, (up, node, pin) => {
      const steps = lifted ? [["disconnect", lifted, name]] : [];
      pin ??= node?.pins.find(
        (free) => free.accepts.includes(source.output) && (free.collects || !node.state.inputs[free.name]),
      );
      if (pin) steps.push(["connect", name, node.address(pin), pin.collects || up.shiftKey]);
      if (steps.length) this.#actions.edit(steps);
      else if (!node) this.addBySearch(this.#sheet.placeOf(up), { source });
    });
  }

  #dragInlet(down, node, pin) {
    const source = this.#nodes.get(node.state.inputs[pin.name]?.wires.at(-1));
    if (source) return this.#dragFrom(down, source, node.address(pin));
    this.#dragWire(down, node.inlet(pin.name), pin.kind, (up, giver) => {
      const [x, y] = this.#sheet.placeOf(up);
      if (!giver) this.addBySearch([x - NODE_WIDTH, y], { node, pin });
      else if (giver !== node) this.#actions.edit([["connect", giver.state.name, node.address(pin), pin.collects]]);
    });
  }
}
