// A control for each kind of parameter. Each is an element with `set(value)`.

import { html, show } from "./dom.js";
import { clamp, rounded } from "./maths.js";
import { slider } from "./slider.js";

const linearFromSrgb = (c) => (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4);
const srgbFromLinear = (c) => (c <= 0.0031308 ? c * 12.92 : 1.055 * c ** (1 / 2.4) - 0.055);

export function hexFromColor(color) {
  const byte = (channel) => Math.round(srgbFromLinear(clamp(channel, 0, 1)) * 255);
  return `#${color.map((channel) => byte(channel).toString(16).padStart(2, "0")).join("")}`;
}

function triple(value) {
  if (typeof value === "number") return [value, value, value];
  if (typeof value !== "string") return value;
  return [1, 3, 5].map((at) => linearFromSrgb(parseInt(value.slice(at, at + 2), 16) / 255));
}

/** A picker for the hue, and a bar for the brightest channel. */
function color(parameter, initial, onChange) {
  let tint = [1, 1, 1];
  function set(value) {
    const channels = triple(value);
    const level = Math.max(...channels);
    if (level > 0) tint = channels.map((channel) => channel / level);
    picker.value = hexFromColor(channels);
    bar.set(level);
  }
  const bar = slider({ ...parameter, kind: "number", high: parameter.high ?? null }, 0, (level) => {
    const channels = tint.map((channel) => rounded(channel * level, 4));
    picker.value = hexFromColor(channels);
    onChange(tint.every((channel) => channel === 1) ? level : channels);
  });
  const oninput = () => {
    set(picker.value);
    onChange(picker.value);
  };
  const picker = html("input", { type: "color", "aria-label": `${parameter.label} picker`, oninput });
  set(initial);
  return Object.assign(html(".color", {}, bar, picker), { set });
}

function vector(parameter, initial, onChange) {
  const kind = parameter.name === "count" ? "integer" : "number";
  let value = triple(initial);
  const bars = ["x", "y", "z"].map((label, axis) =>
    slider({ ...parameter, kind, label }, value[axis], (part) => onChange((value = value.with(axis, part)))),
  );
  const set = (next) => (value = triple(next)).forEach((part, axis) => bars[axis].set(part));
  return Object.assign(html(".vector", {}, html("span", {}, parameter.label), html("", {}, bars)), { set });
}

function toggle({ label }, initial, onChange) {
  const box = html("input", {
    type: "checkbox",
    role: "switch",
    checked: initial,
    onchange: () => onChange(box.checked),
  });
  return Object.assign(html("label.toggle", {}, html("span", {}, label), box), { set: (on) => (box.checked = on) });
}

/** `choices` are names, or [name, label] pairs. `offer(choices)` replaces them. */
function choice({ label, choices }, initial, onChange) {
  const menu = html("select", { "aria-label": label, onchange: () => onChange(menu.value) });
  const option = (entry) => html("option", { value: [entry].flat()[0] }, [entry].flat().at(-1));
  let offered;
  const offer = (entries) => offered === (offered = JSON.stringify(entries)) || show(menu, entries.map(option));
  const set = (value) => (menu.value = value);
  offer(choices);
  set(initial);
  return Object.assign(html("label.choice", {}, html("span", {}, label), menu), { set, offer });
}

function text({ label }, initial, onChange) {
  const onchange = () => onChange(field.value);
  const field = html("input", { type: "text", value: initial, "aria-label": label, spellcheck: "false", onchange });
  return Object.assign(html("label.text", {}, html("span", {}, label), field), { set: (next) => (field.value = next) });
}

/** A row of buttons, of which one is pressed. `choices` are [value, label] pairs. */
export function segments({ label, choices }, initial, onChange) {
  const set = (value) =>
    buttons.forEach((one, index) => one.setAttribute("aria-pressed", `${choices[index][0] === value}`));
  const press = (value) => {
    set(value);
    onChange(value);
  };
  const buttons = choices.map(([value, name]) => html("button", { onclick: () => press(value) }, name));
  set(initial);
  return Object.assign(html(".segments", { role: "group", "aria-label": label }, buttons), { set });
}

const BY_KIND = { number: slider, integer: slider, color, vector, bool: toggle, choice, text, segments };

export const sentence = (name) => name[0].toUpperCase() + name.slice(1).replaceAll("_", " ");

export function control(parameter, value, onChange) {
  const element = BY_KIND[parameter.kind](
    { label: parameter.name && sentence(parameter.name), ...parameter },
    value,
    onChange,
  );
  if (parameter.help) element.title = parameter.help;
  return element;
}

/** Dim a control while it has no effect. It still works, as its value may matter again. */
export function dim(element, isIdle) {
  element.classList.toggle("idle", isIdle);
  element.ariaDescription = isIdle ? "Has no effect just now" : null;
}

/** Controls bound to the fields of `state`, by name. `refresh()` shows what was changed from elsewhere. */
export function form(state, onChange) {
  const made = [];
  return {
    field(parameter) {
      const element = control(parameter, state[parameter.name], (value) => {
        state[parameter.name] = value;
        onChange(parameter.name);
      });
      made.push([parameter.name, element]);
      return element;
    },
    refresh: () => made.forEach(([name, element]) => element.set(state[name])),
  };
}
