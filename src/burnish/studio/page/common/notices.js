// Messages, progress and questions.

import { button, html } from "./dom.js";

const SECONDS_SHOWN = { done: 3, warning: 12 };
const board = document.getElementById("notices");

/** `tone` is done, warning or error. An error stays until it is closed. */
export function notify(text, tone = "done") {
  for (const old of board.querySelectorAll(".notice:not(.busy)")) if (old.firstChild.textContent === text) old.remove();
  const close = html("button.quiet", { "aria-label": "Close", onclick: () => notice.remove() }, "×");
  const notice = html(`.notice.${tone}`, { role: tone === "error" ? "alert" : "status" }, html("p", {}, text), close);
  board.append(notice);
  if (tone in SECONDS_SHOWN) setTimeout(() => notice.remove(), SECONDS_SHOWN[tone] * 1000);
}

export const complain = (error) => notify(error.message, "error");

export function clearErrors() {
  for (const notice of board.querySelectorAll(".error")) notice.remove();
}

/** Show `label` with a bar while `work` runs. It may report the share that is done. */
export async function busy(label, work) {
  const bar = html("progress");
  const notice = html(".notice.busy", { role: "status" }, html("p", {}, label), bar);
  board.append(notice);
  try {
    return await work((share) => (bar.value = share));
  } finally {
    notice.remove();
  }
}

/** Show a modal dialog. `build` makes its content, and is given the function that closes it with an answer. */
export function modal(look, build) {
  return new Promise((resolve) => {
    const answer = (value) => {
      resolve(value);
      dialog.remove();
    };
    const onpointerdown = (event) => event.target === dialog && answer(null);
    const dialog = html(`dialog.${look}`, { onclose: () => answer(null), onpointerdown }, html("", {}, build(answer)));
    document.body.append(dialog);
    dialog.showModal();
  });
}

/** True if the user chooses `action`. */
export function confirm(title, text, action) {
  return modal("question", (answer) => [
    html("h1", {}, title),
    html("p", {}, text),
    html(
      "footer",
      {},
      button("Cancel", () => answer(false)),
      button(action, () => answer(true), ".primary"),
    ),
  ]);
}

export function askText(title, text, value, action) {
  return modal("question", (answer) => {
    const onkeydown = (event) => event.key === "Enter" && answer(field.value);
    const field = html("input", { type: "text", value, "aria-label": title, spellcheck: "false", onkeydown });
    const buttons = [button("Cancel", () => answer(null)), button(action, () => answer(field.value), ".primary")];
    return [html("h1", {}, title), html("p", {}, text), field, html("footer", {}, buttons)];
  });
}
