// Choosing, dropping and downloading files. A file is { name, kind }, named from the studio's folder.

import { button, byId, html, lastPart, someOf } from "./dom.js";
import { call, CutOffError, status } from "./link.js";
import { busy, notify } from "./notices.js";
import { doc } from "./document.js";
import { search } from "./search.js";

/** Send [path, File] pairs to the studio's folder. studio/uploads.py describes the `query` and the answer. */
function upload(files, query = {}) {
  if (status !== "joined") throw new CutOffError(); // a studio that answers may work in another folder
  const body = new FormData();
  for (const [path, file] of files) body.append(encodeURIComponent(path), file, "file");
  const send = (report) =>
    new Promise((resolve, reject) => {
      const request = new XMLHttpRequest(); // fetch cannot report an upload's progress
      request.upload.onprogress = ({ loaded, total }) => report(loaded / total);
      request.onload = () =>
        request.status === 200 ? resolve(JSON.parse(request.response)) : reject(new Error(request.response));
      request.onerror = () =>
        reject(new Error("The upload was cut off. Copy very large files into the studio's folder."));
      request.open("POST", `upload?${new URLSearchParams(query)}`);
      request.send(body);
    });
  return busy("Uploading", send);
}

/** Put files that the open model or patch lacks where it seeks them. Returns those that are still to be opened. */
async function supply(files) {
  const folded = (path) => lastPart(path).normalize().toLowerCase();
  const placeOf = (path) => doc.missing.find((missing) => folded(missing) === folded(path));
  const first = files.map(([path]) => placeOf(path)).find(Boolean);
  const isOpenable = ([path]) => /\.(toml|glb|gltf|obj|ply|stl)$/i.test(path) && !placeOf(path);
  if (!first || files.some(isOpenable)) return files;
  const wanted = files.filter(([path]) => !/^\.(_|DS_Store$)/.test(lastPart(path)));
  const further = wanted.filter(([path]) => /\.(hdr|exr|wgsl|binary)$/i.test(path) && !placeOf(path));
  // A material library names its textures only once it is there, so those that come with it go beside it.
  const beside = (path) => /\.mtl$/i.test(first) && first.replace(/[^/]*$/, () => lastPart(path));
  const placed = new Map();
  const spare = [];
  for (const [path, file] of wanted.filter((pair) => !further.includes(pair))) {
    const place = placeOf(path) ?? beside(path);
    if (place) placed.set(place, file);
    else spare.push(path);
  }
  const { stored } = await upload(placed, { in_place: "" });
  notify(`Added ${stored.join(", ")}`);
  if (spare.length) notify(`Not needed, and left out: ${someOf(spare)}.`, "warning");
  return further;
}

/** Store files from the user's computer. Resolves to the one to open, or null. */
async function take(files, query = {}) {
  const rest = await supply(files);
  return rest.length ? upload(rest, query) : null;
}

const byName = (files) => [...files].map((file) => [file.name, file]);

async function filesUnder(entry) {
  if (entry.isFile) return [[entry.fullPath.slice(1), await new Promise((...ends) => entry.file(...ends))]];
  const reader = entry.createReader();
  const found = [];
  for (let batch; (batch = await new Promise((...ends) => reader.readEntries(...ends))).length;) {
    for (const child of batch) found.push(...(await filesUnder(child)));
  }
  return found;
}

export function acceptDrops(open) {
  const veil = byId("drop");
  addEventListener("dragenter", (event) => veil.classList.toggle("shown", event.dataTransfer?.types.includes("Files")));
  veil.addEventListener("dragleave", () => veil.classList.remove("shown"));
  addEventListener("dragover", (event) => event.preventDefault());
  addEventListener("drop", async (event) => {
    event.preventDefault();
    veil.classList.remove("shown");
    const dropped = [...(event.dataTransfer?.items ?? [])]
      .filter((item) => item.kind === "file")
      .map((item) => {
        const entry = item.webkitGetAsEntry();
        return entry?.isDirectory ? filesUnder(entry) : byName([item.getAsFile()]);
      });
    await open(await take((await Promise.all(dropped)).flat()));
  });
}

/**
 * Let the user choose a file of one of these kinds, from the folder `under` or their own computer. Null if they don't.
 * @param {string} prompt
 * @param {string[]} kinds
 * @param {{ under?: string, builtIn?: string[] }} options
 */
export async function chooseFile(prompt, kinds, { under = ".", builtIn = [] } = {}) {
  const files = (await call("files", { under })).filter(({ kind }) => kinds.includes(kind));
  const entries = [...builtIn.map((name) => ({ name, kind: "built in" })), ...files].map((file) => {
    const parts = file.name.split("/");
    return { title: parts.pop(), detail: parts.join("/"), tag: file.kind, value: file };
  });
  return search(prompt, entries, (answer) => {
    const input = html("input", {
      type: "file",
      multiple: true,
      hidden: true,
      onchange: () => answer(take(byName(input.files), { under })),
    });
    return html(
      "footer",
      {},
      html("span", {}, "Files in the studio's folder"),
      input,
      button("From this computer…", () => input.click()),
    );
  });
}

/** What to tell of a file that came from the user's computer, or null for another. */
export const copyNote = (name) =>
  /(^|\/)uploads\//.test(name)
    ? `${name} is a copy, so saving your original does not reload it. Edit the copy, or open the original again.`
    : null;
