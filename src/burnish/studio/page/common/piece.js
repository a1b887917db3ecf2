// What this tab has open, as studio/workpiece.py last described it.

import { call, listen } from "./link.js";
import { busy, clearErrors, confirm, notify } from "./notices.js";

export let piece = null;
const listeners = [];

/** `listener(isNew)` hears of every change. `isNew` says that another file was opened. */
export const onPiece = (listener) => listeners.push(listener);

export function setPiece(state, isNew = false) {
  const fresh = state.warnings.filter((warning) => isNew || !piece.warnings.includes(warning));
  if (fresh.length) notify(fresh.join("\n"), "warning");
  piece = state;
  for (const listener of listeners) listener(isNew);
}

async function replacePiece(label, name, options) {
  if (piece?.patch?.changed && !(await confirm("Discard your edits?", "The open patch has unsaved edits.", "Discard")))
    return;
  const state = await busy(label, () => call(name, options));
  if (piece) clearErrors();
  setPiece(state, true);
}

/** Null opens the demo. */
export const openPiece = (name) => replacePiece(`Opening ${name ?? "the demo"}`, "open", { name });
export const newPatch = () => replacePiece("Starting a patch", "new_patch");

listen("piece", setPiece);
