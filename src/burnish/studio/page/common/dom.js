// Elements are built from values and never from markup, so names from files stay text.

function fill(element, classes, attributes, children) {
  element.classList.add(...classes);
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(key, value === true ? "" : value);
  }
  return show(element, ...children);
}

/** `html("button.quiet", { onclick }, "Save")` */
export function html(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  return fill(document.createElement(tag || "div"), classes, attributes, children);
}

export function svg(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), classes, attributes, children);
}

/** Replace an element's children. Lists are flattened, and false, null and undefined are left out. */
export function show(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child !== false && child != null));
  return element;
}

export const button = (label, onclick, look = "") => html(`button${look}`, { type: "button", onclick }, label);

export const section = (title, ...children) => html("section.group", {}, html("h2", {}, title), children);

/** Follow the pointer that went down in `start`. `move` gets each step in pixels; `end` is told if it went anywhere. */
export function drag(start, move, end = () => {}) {
  const listening = new AbortController();
  let last = start;
  let moved = false;
  const step = (event) => {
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

export const isTyping = (event) => event.target.matches("input[type=text], input[type=search], select");
