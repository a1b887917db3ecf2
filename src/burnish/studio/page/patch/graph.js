// The nodes of a patch and the wires between them.

import { arrows, drag, show, svg } from "../common/dom.js";
import { offers } from "../common/link.js";
import { search } from "../common/search.js";
import { kept } from "../common/state.js";
import { freePlace, NODE_WIDTH, placeTheRest } from "./layout.js";
import { Node } from "./node.js";
import { Sheet } from "./sheet.js";
import { curve, Wiring } from "./wiring.js";

const UNITS_A_KEY = 20;

export class Graph {
  #own = kept("graph", { firstPlaces: /** @type {[string, Vector][]} */ ([]), unfolded: [], wantsFit: true });
  #edit;
  #sheet = new Sheet(() => this.#select(null));
  #wires = svg("svg.wires");
  #wiring;
  /** @type {Map<string, Node>} */
  #nodes = new Map();
  #places = new Map();
  #firstPlaces = new Map(this.#own.firstPlaces); // where undo returns a node that the file gives no place
  #selected;

  /** `edit(steps, gesture)` changes the patch. */
  constructor(edit) {
    this.#edit = edit;
    this.element = this.#sheet.element;
    this.#sheet.content.append(this.#wires);
    const add = (place, wire) => this.addBySearch(place, wire);
    this.#wiring = new Wiring(() => [...this.#nodes.values()], this.#sheet, { edit, add });
    this.element.addEventListener(
      "dblclick",
      (event) => event.target === this.element && add(this.#sheet.placeOf(event)),
    );
  }

  /** Those of the nodes that have been on show. */
  places = () => Object.fromEntries([...this.#nodes.keys()].map((name) => [name, this.#places.get(name)]));

  zoom = (steps) => this.#sheet.zoomBy(steps);

  /** @param {PatchState} patch */
  present({ nodes, error, heaviest, folder }, isNew) {
    const types = new Map(nodes.map(({ name, type }) => [name, type]));
    for (const [name, node] of this.#nodes) {
      if (!isNew && types.get(name) === node.state.type) continue;
      if (node.element.contains(document.activeElement)) this.element.focus();
      node.element.remove();
      this.#nodes.delete(name);
    }
    if (isNew) {
      [this.#places, this.#firstPlaces] = [new Map(), new Map()];
      Object.assign(this.#own, { firstPlaces: [], unfolded: [], wantsFit: true });
    }
    for (const state of nodes) {
      const node = this.#nodes.get(state.name) ?? this.#create(state, folder);
      node.present(state, error?.node === state.name ? error : null, heaviest === state.name);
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
      (name) => this.#nodes.get(name)?.element.offsetHeight,
    );
    for (const node of nodes) node.moveTo(this.#places.get(node.state.name));
    this.#firstPlaces = new Map([...this.#places, ...this.#firstPlaces]);
    this.#own.firstPlaces = [...this.#firstPlaces];
    if (this.#own.wantsFit) this.fit();
    this.#drawWires();
  }

  fit() {
    this.#own.wantsFit = false;
    const corners = this.#boxes().flatMap(([x, y, height]) => [
      [x, y],
      [x + NODE_WIDTH, y + height],
    ]);
    const extreme = (pick) => [0, 1].map((axis) => pick(...corners.map((corner) => corner[axis])));
    if (corners.length) this.#sheet.fit(extreme(Math.min), extreme(Math.max));
  }

  /** With `wire`, offer only the types that can take it ({ source }) or give it ({ node, pin }), and connect it. */
  async addBySearch(place = this.#emptySpot(), wire) {
    const inlet = (type) => type.pins.find((pin) => pin.accepts.includes(wire.source.output));
    const suits = (type) => !wire || (wire.source ? inlet(type) : wire.pin.accepts.includes(type.output));
    const entries = Object.entries(offers.nodeTypes).filter(([, type]) => suits(type));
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
      steps.push(["connect", wire.source.name, `${name}.${inlet(offers.nodeTypes[chosen]).name}`, false]);
    else if (wire) steps.push(["connect", name, wire.node.address(wire.pin), wire.pin.collects]);
    await this.#edit(steps);
    const added = this.#nodes.get(name);
    if (added && !this.#sheet.shows(added.element)) this.fit();
    this.#select(added);
    added?.outlet.focus({ preventScroll: true }); // and not the node, which the next Backspace would delete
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
    const { name } = state;
    const node = new Node(state, offers.nodeTypes[state.type], {
      edit: this.#edit,
      folder,
      unfolded: this.#own.unfolded,
      onResize: () => this.#drawWires(),
      onGrab: (down) => this.#dragNode(down, node),
      outlet: { drag: (down) => this.#wiring.dragFrom(down, node), press: () => this.#wiring.chooseFrom(node) },
      inlet: (pin) => ({
        drag: (down) => this.#wiring.dragTo(down, node, pin),
        press: () => this.#wiring.chooseFor(node, pin),
      }),
    });
    for (const event of ["pointerdown", "focusin"])
      node.element.addEventListener(event, () => this.#select(node), { capture: true });
    arrows(node.element, (_, ...step) => {
      const place = this.#places.get(name).map((part, axis) => Math.round(part + step[axis] * UNITS_A_KEY));
      this.#places.set(name, place);
      this.#edit([["move", name, ...place]], `moving ${name}`);
    });
    this.#sheet.content.append(node.element);
    this.#nodes.set(name, node);
    return node;
  }

  #select(node) {
    this.#selected?.element.classList.remove("selected");
    (this.#selected = node)?.element.classList.add("selected");
  }

  #drawWires() {
    const lines = [...this.#nodes.values()].flatMap((node) =>
      Object.entries(node.state.inputs).flatMap(([pin, { wires }]) =>
        wires.map((name) => {
          const source = this.#nodes.get(name);
          const d = source && curve(this.#sheet.middleOf(source.outlet), this.#sheet.middleOf(node.inlet(pin)));
          return source && svg(source.state.length > 1 ? "path.many" : "path", { d, "data-kind": source.output });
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
    drag(down, move, (_, moved) => moved && this.#edit([["move", name, ...place.map(Math.round)]]));
  }
}
