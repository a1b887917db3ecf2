// This tab's socket to the server, which is opened again whenever it closes. studio/tab.py describes the messages.

import { complain } from "./notices.js";

const MILLISECONDS_BETWEEN_TRIES = 700;
const address = new URL("socket", location.href);
address.protocol = address.protocol.replace("http", "ws");

export class CutOffError extends Error {
  message = "The studio is cut off, so nothing can be done just now.";
  tone = "refusal";
}

/** @type {"joined" | "cut off" | "elsewhere"} `elsewhere`: a studio answers, but it works in another folder. */
export let status = "cut off";
/** @type {WebSocket} */
let socket;
const waiting = new Map();
const listeners = new Map();
let lastId = 0;

/** Hear of the server's events, of each new `work`, and of each change of `status`. */
export const listen = (event, listener) => listeners.set(event, [...(listeners.get(event) ?? []), listener]);
const tell = (event, news) => listeners.get(event)?.forEach((listener) => listener(news));

function unpack(data) {
  if (typeof data === "string") return JSON.parse(data);
  const length = new DataView(data).getUint32(0);
  const message = JSON.parse(new TextDecoder().decode(new Uint8Array(data, 4, length)));
  message.result.file = new Blob([new Uint8Array(data, 4 + length)]);
  return message;
}

function hear({ data }) {
  const message = unpack(data);
  if (message.work) tell("work", message.work);
  if (message.event) return tell(message.event, message.result);
  const request = waiting.get(message.id);
  if ("progress" in message) return request?.onProgress(message.progress);
  waiting.delete(message.id);
  if ("error" in message) request.reject(new Error(message.error));
  else request.resolve(message.result);
}

function send(name, options, onProgress) {
  const id = ++lastId;
  socket.send(JSON.stringify({ id, name, options }));
  return new Promise((resolve, reject) => waiting.set(id, { resolve, reject, onProgress }));
}

function become(next) {
  if (status !== next) tell("status", (status = next));
}

/** `greet(offers)` is called each time that a socket opens. */
function connect(greet) {
  socket = new WebSocket(address);
  socket.binaryType = "arraybuffer";
  socket.addEventListener("message", hear);
  socket.addEventListener("open", () => send("start", {}).then(greet, () => socket.close()));
  socket.addEventListener("close", () => {
    become("cut off");
    for (const request of waiting.values()) request.reject(new CutOffError());
    waiting.clear();
    setTimeout(connect, MILLISECONDS_BETWEEN_TRIES, greet);
  });
}

/** @type {Offers} */
export const offers = await new Promise((resolve) => {
  let folder;
  connect((offered) => {
    resolve(offered);
    folder ??= offered.folder;
    become(offered.folder === folder ? "joined" : "elsewhere");
  });
});

/**
 * Ask the server. The answer is null when the call was cancelled, or a newer one of the same name made it stale.
 * @param {string} name
 * @param {(share: number) => void} onProgress
 * @returns {Promise<any>}
 */
export async function call(name, options = {}, onProgress = () => {}) {
  if (status !== "joined") throw new CutOffError();
  return send(name, options, onProgress);
}

/** For work that nobody asked for, and that is done again once the studio is back. */
export function unlessCutOff(error) {
  if (!(error instanceof CutOffError)) complain(error);
}

export const cancel = (name) => call("cancel", { name }).catch(unlessCutOff);

/** Wrap `task` so that one run is under way at a time, and the calls that come meanwhile share the next. */
export function latest(task) {
  let [isRunning, isWanted] = [false, false];
  return async () => {
    isWanted = true;
    if (isRunning) return;
    for (isRunning = true; isWanted;) {
      isWanted = false;
      await task().catch(unlessCutOff);
    }
    isRunning = false;
  };
}
