// This tab's socket to the server. studio/tab.py describes the messages.

import { complain, notify } from "./notices.js";

const address = new URL("socket", location.href);
address.protocol = address.protocol.replace("http", "ws");
const socket = new WebSocket(address);
socket.binaryType = "arraybuffer";

const opened = new Promise((resolve) => socket.addEventListener("open", resolve));
const waiting = new Map();
const listeners = new Map();
let lastId = 0;

function unpack(data) {
  if (typeof data === "string") return JSON.parse(data);
  const length = new DataView(data).getUint32(0);
  const message = JSON.parse(new TextDecoder().decode(new Uint8Array(data, 4, length)));
  message.result.file = new Blob([new Uint8Array(data, 4 + length)]);
  return message;
}

socket.addEventListener("message", ({ data }) => {
  const message = unpack(data);
  if (message.event) return listeners.get(message.event)(message.result);
  const request = waiting.get(message.id);
  if ("progress" in message) return request?.onProgress(message.progress);
  waiting.delete(message.id);
  if ("error" in message) request.reject(new Error(message.error));
  else request.resolve(message.result);
});

socket.addEventListener("close", () => {
  notify("The studio has stopped. Start it again, then reload this page.", "error");
});

/** Ask the server. The answer is null when a newer call of the same name made this one stale. */
export async function call(name, options = {}, onProgress = () => {}) {
  await opened;
  const id = ++lastId;
  socket.send(JSON.stringify({ id, name, options }));
  return new Promise((resolve, reject) => waiting.set(id, { resolve, reject, onProgress }));
}

export const listen = (event, listener) => listeners.set(event, listener);

/** Wrap `task` so that one run is under way at a time. Of the calls that wait, the newest for each `key` is kept. */
export function latest(task, key = () => "") {
  const pending = new Map();
  let running = null;
  async function drain() {
    for (const [name, values] of pending) {
      pending.delete(name);
      await task(...values).catch(complain);
    }
    running = null;
  }
  return (...values) => {
    pending.set(key(...values), values);
    return (running ??= drain());
  };
}
