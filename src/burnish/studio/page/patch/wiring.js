// Making and unmaking wires: by dragging, or by pressing a socket and choosing from a list.

import { sentence } from "../common/controls.js";
import { drag, svg } from "../common/dom.js";
import { search } from "../common/search.js";
import { NODE_WIDTH } from "./layout.js";

/** @type {(from: Vector, to: Vector) => string} */
export function curve([x0, y0], [x1, y1]) {
  const pull = Math.max(36, Math.abs(x1 - x0) / 2);
  return `M${x0} ${y0}C${x0 + pull} ${y0} ${x1 - pull} ${y1} ${x1} ${y1}`;
}

const connection = (source, node, pin, joins = false) => [
  "connect",
  source.name,
  node.address(pin),
  pin.collects || joins,
];

export class Wiring {
  #nodes;
  #sheet;
  #edit;
  #add;
  #loose = svg("svg.wires");

  /** `nodes()` lists the nodes. `add(place, wire)` offers new ones, as `Graph.addBySearch` does. */
  constructor(nodes, sheet, { edit, add }) {
    [this.#nodes, this.#sheet, this.#edit, this.#add] = [nodes, sheet, edit, add];
    sheet.content.append(this.#loose);
  }

  /** `lifted` is the { node, pin } that the wire was picked up from, if it is not a new one. */
  dragFrom(down, source, lifted) {
    const offer = (under) => {
      for (const node of this.#nodes()) if (node !== source) node.offer(source.output, node === under);
    };
    this.#drag(down, source.outlet, source.output, offer, async (up, node, pin) => {
      if (node === source || (lifted && node === lifted.node && (!pin || pin.name === lifted.pin.name))) return;
      const steps = lifted ? [["disconnect", lifted.node.address(lifted.pin), source.name]] : [];
      if (node && !pin) pin = (await this.#choosePin(source, [node]))?.pin;
      if (pin) await this.#edit([...steps, connection(source, node, pin, up.shiftKey)]);
      else if (!node) await (lifted ? this.#edit(steps) : this.#add(this.#sheet.placeOf(up), { source }));
    });
  }

  dragTo(down, node, pin) {
    const source = this.#named(node.state.inputs[pin.name]?.wires.at(-1));
    if (source) return this.dragFrom(down, source, { node, pin });
    const drop = async (up, giver) => {
      const [x, y] = this.#sheet.placeOf(up);
      if (!giver) await this.#add([x - NODE_WIDTH, y], { node, pin });
      else if (giver !== node) await this.#edit([connection(giver, node, pin)]);
    };
    this.#drag(down, node.inlet(pin.name), pin.kind, () => {}, drop);
  }

  async chooseFrom(source) {
    const others = this.#nodes().filter((node) => node !== source);
    const chosen = await this.#choosePin(source, others, [{ title: "A new node…", tag: "add", value: {} }]);
    if (chosen?.pin) await this.#edit([connection(source, chosen.node, chosen.pin)]);
    else if (chosen) await this.#add(undefined, { source });
  }

  async chooseFor(node, pin) {
    const wired = node.state.inputs[pin.name]?.wires ?? [];
    const givers = this.#nodes().filter(
      (giver) => giver !== node && pin.accepts.includes(giver.output) && !wired.includes(giver.name),
    );
    const entry = (title, tag, steps, detail = "") => ({ title, tag, detail, value: () => this.#edit([steps]) });
    const action = await search(`Wire ${node.address(pin)} from`, [
      ...givers.map((giver) => entry(giver.name, "wire", connection(giver, node, pin), giver.state.type)),
      ...(wired.length && !pin.collects ? givers : []).map((giver) =>
        entry(`Also ${giver.name}`, "join", connection(giver, node, pin, true), "Keeps the wires that are there"),
      ),
      ...wired.map((name) => entry(`Unwire ${name}`, "remove", ["disconnect", node.address(pin), name])),
      { title: "A new node…", tag: "add", value: () => this.#add(undefined, { node, pin }) },
    ]);
    await action?.();
  }

  #named(name) {
    return this.#nodes().find((node) => node.name === name);
  }

  /** One of the pins of `nodes` that take what `source` gives, folded away or not. Free pins come first. */
  async #choosePin(source, nodes, further = []) {
    const inlets = nodes.flatMap((node) =>
      node.pins.filter((pin) => pin.accepts.includes(source.output)).map((pin) => ({ node, pin })),
    );
    if (inlets.length === 1 && !further.length) return inlets[0];
    const isTaken = ({ node, pin }) => Number(!pin.collects && pin.name in node.state.inputs);
    const entries = inlets
      .sort((a, b) => isTaken(a) - isTaken(b))
      .map((inlet) => ({
        title: sentence(inlet.pin.name),
        detail: inlet.pin.help,
        tag: inlet.node.name,
        value: inlet,
      }));
    return search(`Wire ${source.name} to`, [...entries, ...further]);
  }

  /** Draw a wire from `socket` to the pointer. `hover` gets the node under it, and `drop` its last node and pin. */
  #drag(down, socket, kind, hover, drop) {
    const line = svg("path.loose", { "data-kind": kind });
    const find = (event) => {
      const under = document.elementFromPoint(event.clientX, event.clientY);
      const node = this.#nodes().find(({ element }) => element.contains(under));
      return [node, node?.pinAt(under)];
    };
    const move = (event) => {
      hover(find(event)[0]);
      const [fixed, free] = [this.#sheet.middleOf(socket), this.#sheet.placeOf(event)];
      line.setAttribute("d", socket.classList.contains("outlet") ? curve(fixed, free) : curve(free, fixed));
    };
    this.#loose.append(line);
    drag(down, move, (up, moved) => {
      const [node, pin] = find(up);
      line.remove();
      for (const each of this.#nodes()) each.offer(null, false);
      if (moved && up.type !== "pointercancel") drop(up, node, pin);
    });
  }
}
