// The 3D plot of the values that the server measured, in the local frame: t is +X, b is +Y, n is +Z.

import { arrows, drag, html } from "../common/dom.js";
import { clamp, cross, dot, radians, scale, subtract } from "../common/maths.js";
import { kept } from "../common/state.js";
import { toward as towardLight } from "./light.js";
import { scaleFor } from "./scale.js";

const TINTS = [
  [230, 174, 98],
  [114, 183, 220],
];
const ARROW = 1.12;
const PIECES = 14; // an arrow is cut into pieces, so that the lobe can hide some of it

function vectors(angles) {
  const light = towardLight(angles);
  return [
    { name: "n", toward: [0, 0, 1], colour: "#b4b2ae" },
    { name: "t", toward: [1, 0, 0], colour: "#d98a80" },
    { name: "b", toward: [0, 1, 0], colour: "#8cc29a" },
    { name: "l", toward: light, colour: "#fff0c2" },
    { name: "r", toward: [-light[0], -light[1], light[2]], colour: "#b9a6ec" },
  ];
}

function trace(context, points) {
  context.beginPath();
  for (const [x, y] of points) context.lineTo(x, y);
}

function drawFloor(context, project) {
  const rim = (radius, step, steps) =>
    project([radius * Math.cos((2 * Math.PI * step) / steps), radius * Math.sin((2 * Math.PI * step) / steps), 0]);
  Object.assign(context, { strokeStyle: "#ffffff14", fillStyle: "#ffffff05", lineWidth: 1 });
  for (const radius of [1, 2 / 3, 1 / 3]) {
    trace(
      context,
      Array.from({ length: 65 }, (_, step) => rim(radius, step, 64)),
    );
    context.fill();
    context.stroke();
  }
  for (let spoke = 0; spoke < 6; spoke++) {
    trace(context, [rim(1, spoke, 12), rim(1, spoke + 6, 12)]);
    context.stroke();
  }
}

/** Things to draw are { depth, draw(context) }. */
function facets({ views, values }, radius, project, tint, lamp) {
  const points = views.map((ring, i) => ring.map((view, j) => scale(view, radius(values[i][j]))));
  const onScreen = points.map((ring) => ring.map(project));
  return points.slice(1).flatMap((ring, i) =>
    ring.slice(1).map((point, j) => {
      const normal = cross(subtract(point, points[i][j]), subtract(points[i][j + 1], ring[j]));
      const tone = 0.3 + (0.7 * Math.abs(dot(normal, lamp))) / (Math.hypot(...normal) || 1);
      const corners = [onScreen[i][j], onScreen[i][j + 1], onScreen[i + 1][j + 1], onScreen[i + 1][j]];
      function draw(context) {
        context.fillStyle = context.strokeStyle = `rgb(${scale(tint, tone).map(Math.round)})`;
        context.lineWidth = 0.7;
        trace(context, [...corners, corners[0]]);
        context.fill();
        context.stroke(); // closes the hairlines between facets
      }
      return { depth: (corners[0][2] + corners[2][2]) / 2, draw };
    }),
  );
}

function arrow({ name, toward, colour }, project) {
  const at = (share) => project(scale(toward, ARROW * share));
  const pieces = Array.from({ length: PIECES }, (_, piece) => ({
    depth: at((piece + 0.5) / PIECES)[2],
    draw(context) {
      Object.assign(context, { strokeStyle: colour, lineWidth: 1.25 });
      trace(context, [at(piece / PIECES), at((piece + 1) / PIECES)]);
      context.stroke();
    },
  }));
  function drawTip(context) {
    const [[x0, y0], [x, y]] = [at(0), at(1)];
    const back = (length, side) => [
      x - length * Math.cos(Math.atan2(y - y0, x - x0) + side),
      y - length * Math.sin(Math.atan2(y - y0, x - x0) + side),
    ];
    Object.assign(context, {
      fillStyle: colour,
      font: "italic 15px Georgia, 'Times New Roman', serif",
      textAlign: "center",
      textBaseline: "middle",
    });
    trace(context, [back(-2, 0), back(7, 0.42), back(7, -0.42)]);
    context.fill();
    context.fillText(name, ...back(-12, 0));
  }
  return [...pieces, { depth: Infinity, draw: drawTip }];
}

export class Lobes {
  #canvas = html("canvas", {
    role: "img",
    "aria-label": "The lobe, with the normal n, tangent t, bitangent b, light l and mirror direction r",
  });
  element = html(".lobes", { role: "group", "aria-label": "The lobe. Arrow keys turn it." }, this.#canvas);
  #own = kept("lobe", { turn: radians(250), lift: radians(22) });
  #kind = "log";
  #lobes = [];
  #light;
  #frame = 0;

  constructor() {
    new ResizeObserver(() => this.#redraw()).observe(this.element);
    this.element.addEventListener("pointerdown", (down) => drag(down, (_, x, y) => this.#turn(x * 0.01, y * 0.01)));
    arrows(this.element, (_, x, y) => this.#turn(x * 0.15, y * 0.15));
  }

  present(lobes, light, kind) {
    [this.#lobes, this.#light, this.#kind] = [lobes, light, kind];
    this.#redraw();
  }

  #turn(across, down) {
    this.#own.turn -= across;
    this.#own.lift = clamp(this.#own.lift + down, 0, Math.PI / 2);
    this.#redraw();
  }

  #redraw() {
    cancelAnimationFrame(this.#frame);
    this.#frame = requestAnimationFrame(() => this.#draw());
  }

  #draw() {
    const { clientWidth: width, clientHeight: height } = this.element;
    Object.assign(this.#canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    const context = /** @type {CanvasRenderingContext2D} */ (this.#canvas.getContext("2d"));
    context.scale(devicePixelRatio, devicePixelRatio);
    context.lineJoin = "round";

    const [turn, lift, room] = [this.#own.turn, this.#own.lift, width / this.#lobes.length];
    const right = [-Math.sin(turn), Math.cos(turn), 0];
    const near = [Math.cos(turn) * Math.cos(lift), Math.sin(turn) * Math.cos(lift), Math.sin(lift)];
    const up = cross(near, right);
    const lamp = near.map((part, axis) => 0.7 * part + 0.62 * up[axis] - 0.35 * right[axis]);
    const reachesUnder = this.#light?.altitude < 0 || this.#lobes.some((lobe) => lobe.far);
    const [above, below] = [ARROW, reachesUnder ? ARROW : Math.max(Math.sin(lift) * ARROW, 0.2)];
    const unit = Math.min((room / 2 - 20) / ARROW, (height - 48) / (above + below));
    const { radius } = scaleFor(this.#kind, this.#lobes);

    this.#lobes.forEach((lobe, index) => {
      const [x, y] = [(index + 0.5) * room, (height + (above - below) * unit) / 2];
      const project = (point) => [x + dot(point, right) * unit, y - dot(point, up) * unit, dot(point, near)];
      drawFloor(context, project);
      const things = [
        ...[lobe, lobe.far].flatMap((side) => (side ? facets(side, radius, project, TINTS[index], lamp) : [])),
        ...vectors(this.#light).flatMap((vector) => arrow(vector, project)),
      ];
      for (const thing of things.sort((a, b) => a.depth - b.depth || 0)) thing.draw(context);
    });
  }
}
