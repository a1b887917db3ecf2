// Elements are built from values and never from markup, so names from files stay text.

const MOST_NAMED = 5;
const FOCUSABLE = "button:enabled, select, summary, input:not([tabindex]), [tabindex='0']";

function fill(element, classes, attributes, children) {
  element.classList.add(...classes);
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(key, value === true ? "" : value);
  }
  return show(element, ...children);
}

/**
 * `html("button.quiet", { onclick }, "Save")`
 * @template {string} Selector
 * @param {Selector} selector
 * @param {Record<string, any>} attributes
 * @returns {Made<Selector>}
 */
export function html(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  return fill(document.createElement(tag || "div"), classes, attributes, children);
}

/** @returns {SVGElement} */
export function svg(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), classes, attributes, children);
}

export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

const rowOf = (control) => control.closest("[data-pin]")?.dataset.pin;
const nameOf = (control) => `${control.tagName} ${control.ariaLabel ?? control.textContent}`;

/**
 * Replace an element's children. Lists are flattened, and false, null and undefined are left out.
 * Children that stay are not disturbed, and if the control with the focus goes, its successor gets it.
 * @template {Element} Parent
 * @param {Parent} element
 */
export function show(element, ...children) {
  const given = children.flat(Infinity).filter((child) => child !== false && child != null);
  const wanted = new Set(given.map((child) => (child instanceof Node ? child : new Text(child))));
  const focused = element.contains(document.activeElement) && document.activeElement;
  for (const old of [...element.childNodes]) if (!wanted.has(old)) old.remove();
  let next = element.firstChild;
  for (const child of wanted) {
    if (child === next) next = next.nextSibling;
    else element.insertBefore(child, next);
  }
  if (focused && focused !== document.activeElement) {
    const all = /** @type {HTMLElement[]} */ ([...element.querySelectorAll(FOCUSABLE)]);
    const near = all.filter((control) => rowOf(control) === rowOf(focused));
    (near.find((control) => nameOf(control) === nameOf(focused)) ?? near[0] ?? all[0])?.focus({ preventScroll: true });
  }
  return element;
}

export const button = (label, onclick, look = "") =>
  /** @type {HTMLButtonElement} */ (html(`button${look}`, { type: "button", onclick }, label));

export const section = (title, ...children) => html("section.group", {}, html("h2", {}, title), children);

/**
 * Follow the pointer that went down in `start`. `move` gets each step in pixels; `end` is told if it went anywhere.
 * @param {PointerEvent} start
 * @param {(event: PointerEvent, across: number, down: number) => void} move
 * @param {(event: PointerEvent, moved: boolean) => void} end
 */
export function drag(start, move, end = () => {}) {
  const listening = new AbortController();
  let last = start;
  let moved = false;
  const step = (event) => {
    if (event.pointerId !== start.pointerId) return;
    if (!event.buttons) return finish(event); // let go over a menu or outside the window
    moved ||= Math.hypot(event.clientX - start.clientX, event.clientY - start.clientY) > 3;
    if (!moved) return;
    move(event, event.clientX - last.clientX, event.clientY - last.clientY);
    last = event;
  };
  const finish = (event) => {
    listening.abort();
    end(event, moved);
  };
  addEventListener("pointermove", step, listening);
  addEventListener("pointerup", finish, listening);
  addEventListener("pointercancel", finish, listening);
}

/** Let the arrow keys do on `element` what a drag does: `move(event, across, down)`, with each of those -1, 0 or 1. */
export function arrows(element, move) {
  element.tabIndex = 0;
  element.addEventListener("keydown", (event) => {
    const step = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
    if (!step || event.target !== element || event.altKey || event.metaKey) return;
    event.preventDefault();
    move(event, ...step);
  });
}

export const isTyping = (event) => event.target.matches("input[type=text], input[type=search], select");

export function download(blob, name) {
  const href = URL.createObjectURL(blob);
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
export const lastPart = (path) => path.slice(path.lastIndexOf("/") + 1);

/** The names of the first few files, and how many more there are. */
export function someOf(paths) {
  const names = paths.slice(0, MOST_NAMED).map(lastPart);
  return [...names, ...(paths.length > MOST_NAMED ? [`${paths.length - MOST_NAMED} more`] : [])].join(", ");
}
