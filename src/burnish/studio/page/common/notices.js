// Messages, progress and questions.

import { button, byId, html } from "./dom.js";

const SECONDS_SHOWN = { done: 3, refusal: 6, warning: 12 };
const board = byId("notices");

/** `tone` is done, refusal, warning or error. An error stays until it is closed. */
export function notify(text, tone = "done") {
  for (const old of board.querySelectorAll(".notice:not(.busy)"))
    if (old.firstChild?.textContent === text) old.remove();
  const close = html("button.quiet", { "aria-label": "Close", onclick: () => notice.remove() }, "×");
  const notice = html(`.notice.${tone}`, { role: tone === "error" ? "alert" : "status" }, html("p", {}, text), close);
  board.append(notice);
  if (tone in SECONDS_SHOWN) setTimeout(() => notice.remove(), SECONDS_SHOWN[tone] * 1000);
}

export function complain(error) {
  if (error instanceof TypeError || error instanceof ReferenceError) reportError(error); // a bug of the page's
  notify(error.message, error.tone ?? "error");
}

/** Close the notices of one tone, and say whether there were any. */
export function clear(tone) {
  const notices = board.querySelectorAll(`.${tone}`);
  for (const notice of notices) notice.remove();
  return notices.length > 0;
}

export const clearErrors = () => clear("error");

/**
 * Show `label` with a bar while `work` runs. It may report the share that is done.
 * @param {(() => void) | null} onCancel
 */
export async function busy(label, work, onCancel = null) {
  const bar = html("progress", { "aria-label": label });
  const stop = onCancel && button("Cancel", onCancel, ".quiet");
  const notice = html(".notice.busy", { role: "status" }, html("p", {}, label), bar, stop);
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
      dialog.close(); // gives the focus back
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
    const onkeydown = (event) => {
      if (event.key !== "Enter") return;
      event.preventDefault(); // or it would press the button that gets the focus back
      answer(field.value);
    };
    const field = html("input", { type: "text", value, "aria-label": title, spellcheck: "false", onkeydown });
    const buttons = [button("Cancel", () => answer(null)), button(action, () => answer(field.value), ".primary")];
    return [html("h1", {}, title), html("p", {}, text), field, html("footer", {}, buttons)];
  });
}
