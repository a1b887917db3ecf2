// The one owner of a tab's state. It lies in the tab's session storage, so it outlasts the page and the server.

import { offers } from "./link.js";
import { notify } from "./notices.js";

const KEY = `burnish 1 ${offers.folder}`; // the format's version, and the folder that its names start from
const MILLISECONDS_BETWEEN_STORES = 1000;

const state = JSON.parse(sessionStorage.getItem(KEY) ?? "{}");
let hasWarned = false;

/**
 * One part of the state, as it was left or else `fresh`. Change it in place: it must stay plain JSON.
 * @template Part
 * @param {string} name
 * @param {Part} fresh
 * @returns {Part}
 */
export const kept = (name, fresh) => (state[name] = { ...fresh, ...state[name] });

function store() {
  try {
    sessionStorage.setItem(KEY, JSON.stringify(state));
  } catch {
    if (!hasWarned) notify("This tab's work is too large for the browser to keep. Save it before you reload.", "error");
    hasWarned = true;
  }
}

setInterval(store, MILLISECONDS_BETWEEN_STORES); // in case the tab crashes
addEventListener("pagehide", store);
