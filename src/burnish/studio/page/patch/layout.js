// Places for the nodes that have none: columns that flow toward the output.

export const NODE_WIDTH = 212;
const USUAL_HEIGHT = 150;
const GAP = [56, 18];

const sourcesOf = (node) => Object.values(node.inputs).flatMap((input) => input.wires);

/** Each node with its number of wires from an end of the patch, in the order that the pins are met. */
function depths(nodes) {
  const byName = new Map(nodes.map((node) => [node.name, node]));
  const used = new Set(nodes.flatMap(sourcesOf));
  const found = new Map();
  function visit(name, depth) {
    if (!byName.has(name) || found.get(name) >= depth || depth > nodes.length) return; // the last ends a cycle
    found.set(name, depth);
    for (const source of sourcesOf(byName.get(name))) visit(source, depth + 1);
  }
  for (const { name } of nodes) if (!used.has(name)) visit(name, 0);
  for (const { name } of nodes) if (!found.has(name)) found.set(name, 0);
  return found;
}

/** The place nearest to `wanted` where a new node would cover none of `boxes`, each [x, y, height]. */
export function freePlace(wanted, boxes) {
  const steps = Array.from({ length: 41 }, (_, step) => (step - 20) * 30);
  const shifts = steps.flatMap((x) => steps.map((y) => [x, y])).sort((a, b) => Math.hypot(...a) - Math.hypot(...b));
  /** @type {(place: Vector) => boolean} */
  const isFree = ([left, top]) =>
    boxes.every(
      ([x, y, height]) =>
        Math.abs(left - x) > NODE_WIDTH + GAP[1] || top > y + height + GAP[1] || top + USUAL_HEIGHT < y,
    );
  return shifts.map(([x, y]) => [wanted[0] + x, wanted[1] + y]).find(isFree) ?? wanted;
}

/** Fill in `places`, a Map from names to [x, y]. `heightOf(name)` measures a node. */
export function placeTheRest(nodes, places, heightOf) {
  if (nodes.every(({ name }) => places.has(name))) return;
  const columns = Map.groupBy(
    [...depths(nodes)].filter(([name]) => !places.has(name)),
    ([, depth]) => depth,
  );
  const deepest = Math.max(...columns.keys());
  const heightOfColumn = (column) => column.reduce((sum, [name]) => sum + heightOf(name) + GAP[1], 0);
  const tallest = Math.max(...[...columns.values()].map(heightOfColumn));
  const top = Math.max(
    0,
    ...nodes.map(({ name }) => (places.has(name) ? places.get(name)[1] + heightOf(name) + GAP[1] : 0)),
  );
  for (const [depth, column] of columns) {
    let y = top + (tallest - heightOfColumn(column)) / 2;
    for (const [name] of column) {
      places.set(name, [(deepest - depth) * (NODE_WIDTH + GAP[0]), Math.round(y)]);
      y += heightOf(name) + GAP[1];
    }
  }
}
