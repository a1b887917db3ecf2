// What this tab has open, as studio/document.py last described it, and the changes that are on their way there.

import { download } from "./dom.js";
import { call, CutOffError, listen, offers, status, unlessCutOff } from "./link.js";
import { busy, clearErrors, complain, confirm, notify } from "./notices.js";
import { kept } from "./state.js";

const MILLISECONDS_OF_PATIENCE = 200;
const EDITS = ["edit_patch", "edit_material", "hide"];
const NOT_ON_DISK = "The open patch is no longer in its file.";

/** @type {{ work: Work | null, unanswered: { name: string, options: object }[] }} */
const own = kept("document", { work: null, unanswered: [] });
const listeners = [];

/** @type {Doc} It is there once `resumed` has resolved. */
export let doc;
export const isNewTab = !own.work;
export const isScene = (file) => ["model", "patch"].includes(file?.kind);

/** `listener(isNew)` hears of every change. `isNew` says that another file was opened. */
export const onDocument = (listener) => listeners.push(listener);

export function setDocument(state, isNew = false) {
  const fresh = state.warnings.filter((warning) => isNew || !doc?.warnings.includes(warning));
  if (fresh.length) notify(fresh.join("\n"), "warning");
  if (state.news) notify(state.news, "warning");
  doc = { ...state, news: undefined };
  for (const listener of listeners) listener(isNew);
}

/** @type {Promise<unknown>} */
let queue = Promise.resolve();
let last;

/**
 * Change the document, after the changes before it. One that still waits is replaced by the next with the same `key`.
 * @param {string | null} key
 */
export function change(name, options, key = null) {
  if (status !== "joined") return Promise.reject(new CutOffError());
  if (key && last?.key === key && !last.isSent) {
    last.asked.options = options;
    return last.answer;
  }
  const asked = { name, options };
  if (EDITS.includes(name)) own.unanswered.push(asked);
  // The evaluation of an earlier edit is stale now, and may be a long one.
  const hurry = () => name === "edit_patch" && call("hurry").catch(unlessCutOff);
  const hurrying = setInterval(hurry, MILLISECONDS_OF_PATIENCE);
  const answer = queue.then(() => {
    clearInterval(hurrying);
    entry.isSent = true;
    return call(name, asked.options).finally(() => {
      if (status === "joined") own.unanswered = own.unanswered.filter((other) => other !== asked);
    });
  });
  const entry = (last = { key, asked, answer, isSent: false });
  queue = answer.catch(() => {});
  return answer;
}

/** What would go with the open document, in words. A changed material may be waiting for its object to come back. */
export const losses = () =>
  [
    doc?.patch?.changed ? "The open patch has unsaved edits." : doc?.patch?.conflict && NOT_ON_DISK,
    own.work?.overrides.length &&
      "Materials that you changed, and objects that you hid, go back to how the file has them.",
  ].filter(Boolean);

/** The files that would keep the edits which no file has yet, as [name, text]. */
export function unsaved() {
  const { name, patch, script } = own.work ?? {};
  const files = [
    patch && (patch.text !== patch.saved || doc?.patch?.conflict) && [`${stemOf(name)}.toml`, patch.text],
    script && [`${stemOf(name)}-materials.py`, `${script}\n`],
  ];
  return /** @type {string[][]} */ (files.filter(Boolean));
}

export const stemOf = (name) => name?.replace(/^.*\/|\.\w+$/g, "") ?? "burnish";
export const downloadUnsaved = () => unsaved().forEach(([name, text]) => download(new Blob([text]), name));

async function replaceDocument(label, name, options) {
  await queue;
  if (losses().length && !(await confirm("Discard your edits?", losses().join(" "), "Discard"))) return false;
  const state = await busy(label, () => change(name, options));
  if (doc) clearErrors();
  setDocument(state, true);
  return true;
}

/** Null opens the demo. Both resolve to false if the user would rather keep what is open. */
export const openDocument = (name) => replaceDocument(`Opening ${name ?? "the demo"}`, "open", { name });
export const newPatch = (options) => replaceDocument("Starting a patch", "new_patch", options);

/** Give a new socket the tab's work. Edits that got no answer are sent once more, and never a third time. */
async function restore(work) {
  const edits = own.unanswered.splice(0);
  let state = await call("restore", { work });
  for (const { name, options } of edits) await call(name, options).catch(complain);
  if (edits.length) state = await call("restore", { work: own.work });
  setDocument(state);
}

async function resume() {
  try {
    if (own.work) return await busy("Restoring your work", () => (queue = restore(own.work)));
    if (isScene(offers.first)) return await openDocument(offers.first?.name);
  } catch (error) {
    if (error instanceof CutOffError) return;
    complain(error);
    downloadUnsaved(); // the demo is about to take their place
  } finally {
    queue = queue.catch(() => {});
  }
  setDocument(await call("open"), true);
}

listen("work", (work) => (own.work = work));
listen("piece", setDocument);
listen("status", () => status === "joined" && resume());
export const resumed = new Promise(onDocument);
resume();
