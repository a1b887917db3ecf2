// The shell: the three views, the title, and opening files.

import { brdfView } from "./brdf/view.js";
import { button, html, show } from "./common/dom.js";
import { acceptDrops, chooseFile } from "./common/files.js";
import { call } from "./common/link.js";
import { complain } from "./common/notices.js";
import { onPiece, openPiece, piece } from "./common/piece.js";
import { patchView } from "./patch/view.js";
import { sceneView } from "./scene/view.js";

addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  complain(event.reason);
});

const offers = await call("start");
const views = { scene: sceneView(offers), patch: patchView(offers), brdf: brdfView(offers) };
const tabs = Object.entries(views).map(([name, { title }]) =>
  html("button", { role: "tab", onclick: () => enter(name) }, title),
);
const openButton = button(
  "Open…",
  async () => open(await chooseFile("Open a file", ["model", "patch", "environment", "shading"])),
  ".quiet",
);
let current;

function enter(name) {
  current = name;
  Object.entries(views).forEach(([other, view], index) => {
    view.element.hidden = other !== name;
    tabs[index].setAttribute("aria-selected", other === name);
  });
  show(document.getElementById("actions"), openButton, views[name].actions);
  history.replaceState(null, "", `#${name}`);
  showTitle();
  views[name].enter?.();
}

function showTitle() {
  const name = piece && (piece.name?.split("/").pop() ?? (piece.patch ? "Untitled patch" : "Demo scene"));
  const { error, conflict, changed } = piece?.patch ?? {};
  const note =
    error || conflict ? html("small.problem", {}, "Needs attention") : changed && html("small", {}, "Edited");
  show(document.getElementById("title"), current !== "brdf" && [name, note]);
  document.title = name ? `${name} · Burnish` : "Burnish studio";
}

const isScene = (file) => ["model", "patch"].includes(file?.kind);

async function open(file) {
  if (!file) return;
  if (file.kind === "shading") {
    enter("brdf");
    return views.brdf.useModel(file.name);
  }
  if (!isScene(file) || current === "brdf" || file.kind === "model") enter("scene");
  await (isScene(file) ? openPiece(file.name) : views.scene.useEnvironment(file.name));
}

show(document.getElementById("views"), tabs);
show(
  document.querySelector("main"),
  Object.values(views).map((view) => view.element),
);
onPiece((isNew) => (isNew && piece.patch?.error ? enter("patch") : showTitle()));
acceptDrops(open);
addEventListener("beforeunload", (event) => piece?.patch?.changed && event.preventDefault());

const asked = location.hash.slice(1);
enter(Object.hasOwn(views, asked) ? asked : "scene");
await (isScene(offers.first) ? openPiece(offers.first.name) : open(offers.first)).catch(complain);
if (!piece) await openPiece(null);
