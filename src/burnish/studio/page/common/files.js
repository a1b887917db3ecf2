// Choosing, dropping and downloading files. A file is { name, kind }, named from the studio's folder.

import { button, html } from "./dom.js";
import { call } from "./link.js";
import { busy } from "./notices.js";
import { search } from "./search.js";

/** Send [path, File] pairs to a folder of the studio's. Resolves to the main file among them, named from there. */
function upload(files, under = ".") {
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
      request.open("POST", `upload?${new URLSearchParams({ under })}`);
      request.send(body);
    });
  return busy("Uploading", send);
}

const byName = (files) => [...files].map((file) => [file.name, file]);

async function filesUnder(entry) {
  if (entry.isFile) return [[entry.fullPath.slice(1), await new Promise((...ends) => entry.file(...ends))]];
  const [reader, found] = [entry.createReader(), []];
  for (let batch; (batch = await new Promise((...ends) => reader.readEntries(...ends))).length;) {
    for (const child of batch) found.push(...(await filesUnder(child)));
  }
  return found;
}

export function acceptDrops(open) {
  const veil = document.getElementById("drop");
  addEventListener("dragenter", (event) => veil.classList.toggle("shown", event.dataTransfer.types.includes("Files")));
  veil.addEventListener("dragleave", () => veil.classList.remove("shown"));
  addEventListener("dragover", (event) => event.preventDefault());
  addEventListener("drop", async (event) => {
    event.preventDefault();
    veil.classList.remove("shown");
    const dropped = [...event.dataTransfer.items]
      .filter((item) => item.kind === "file")
      .map((item) => {
        const entry = item.webkitGetAsEntry();
        return entry?.isDirectory ? filesUnder(entry) : byName([item.getAsFile()]);
      });
    if (dropped.length) open(await upload((await Promise.all(dropped)).flat()));
  });
}

/** Let the user choose a file of one of these kinds, from the folder `under` or their own computer. Null if they don't. */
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
      onchange: () => answer(upload(byName(input.files), under)),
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

export function download(blob, name) {
  const href = URL.createObjectURL(blob);
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
