// A number as a bar: drag it, use the arrow keys, or click the figure and type.

import { drag, html } from "./dom.js";
import { clamp, rounded } from "./maths.js";
import { notify } from "./notices.js";

const WIDEST_BAR = 1000; // a wider linear range is scrubbed from its current value, as an open one is

/** The mapping between values and places along the bar, or null for a number that is scrubbed. */
function scaleOf({ low, high, logarithmic, kind }) {
  if (low == null || high == null || low === high) return null;
  if (logarithmic) {
    const span = Math.log(high / low);
    return { place: (value) => Math.log(value / low) / span, value: (place) => rounded(low * Math.exp(place * span)) };
  }
  if (high - low >= (kind === "integer" ? 100 : WIDEST_BAR)) return null;
  const step = 10 ** Math.floor(Math.log10((high - low) / 100));
  return {
    place: (value) => (value - low) / (high - low),
    value: (place) => rounded(Math.round((low + place * (high - low)) / step) * step, 6),
  };
}

function scrubbed(start, pixels, kind) {
  const step = kind === "integer" ? Math.max(0.1, Math.abs(start) / 200) : Math.max(0.01, Math.abs(start) / 150);
  const digits = clamp(-Math.floor(Math.log10(step)), 0, 6);
  return Number((start + pixels * step).toFixed(digits));
}

/** An element with `set(value)`. `parameter` has a label, a kind, and optionally low, high, unit and default. */
export function slider(parameter, initial, onChange) {
  const { label, kind, low, high, unit = "" } = parameter;
  const mapping = scaleOf(parameter);
  let value;
  let isTyped = false; // the field holds a figure that is not entered yet

  function set(next) {
    value = next;
    if (!isTyped) field.value = `${rounded(value, Math.abs(value) < 1000 ? 3 : 7)}${unit}`;
    bar.setAttribute("aria-valuenow", value);
    if (!mapping) return;
    const ends = [low < 0 ? 0 : low, value].map((end) => clamp(mapping.place(end), 0, 1));
    bar.style.setProperty("--from", `${Math.min(...ends)}`);
    bar.style.setProperty("--to", `${Math.max(...ends)}`);
  }
  function change(wanted) {
    const next = clamp(kind === "integer" ? Math.round(wanted) : wanted, low ?? -Infinity, high ?? Infinity);
    const isNew = Number.isFinite(next) && next !== value;
    set(isNew ? next : value);
    if (isNew) onChange(next);
  }
  function type() {
    field.focus();
    field.select();
  }
  function abandon() {
    isTyped = false;
    set(value);
    bar.focus();
  }
  function onpointerdown(down) {
    if (down.button || document.activeElement === field) return;
    down.preventDefault();
    down.stopPropagation();
    bar.focus({ preventScroll: true });
    const [box, start] = [bar.getBoundingClientRect(), value];
    const follow = ({ clientX }) =>
      change(mapping ? mapping.value((clientX - box.left) / box.width) : scrubbed(start, clientX - down.clientX, kind));
    drag(down, follow, (up, moved) => {
      if (moved) return;
      if (mapping && down.target !== field) return follow(up);
      type();
    });
  }
  function onkeydown(event) {
    const steps = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1 }[event.key] * (event.shiftKey ? 10 : 1);
    if (event.key === "Enter" && event.target === field) bar.focus();
    else if (event.key === "Enter") type();
    else if (event.key === "Escape" && event.target === field) abandon();
    else if (!steps || event.target === field) return;
    else if (kind === "integer") change(value + steps);
    else change(mapping ? mapping.value(mapping.place(value) + steps / 100) : scrubbed(value, steps * 5, kind));
    event.preventDefault();
  }

  function onchange() {
    const typed = Number(field.value.replace(unit.trim(), "").replace(",", ".").replace("−", "-").trim() || NaN);
    if (Number.isNaN(typed)) notify(`“${field.value}” is not a number, so ${label} stays as it was.`, "refusal");
    isTyped = false;
    change(typed);
  }

  const typing = { onchange, oninput: () => (isTyped = true), onblur: () => (isTyped = false) };
  const field = html("input", { type: "text", inputmode: "decimal", tabindex: -1, "aria-label": label, ...typing });
  const range = { "aria-valuemin": low, "aria-valuemax": high };
  const bar = html(
    ".slider",
    { role: "slider", tabindex: 0, "aria-label": label, ...range, onpointerdown, onkeydown },
    html("span", {}, label),
    field,
  );
  set(initial);
  return Object.assign(bar, { set });
}
