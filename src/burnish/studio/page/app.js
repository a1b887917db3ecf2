// The shell: the three views, the title, and opening files.

import { brdfView } from "./brdf/view.js";
import { button, byId, html, lastPart, show, someOf } from "./common/dom.js";
import { acceptDrops, chooseFile } from "./common/files.js";
import { listen, offers, status } from "./common/link.js";
import { complain, notify } from "./common/notices.js";
import {
  downloadUnsaved,
  isNewTab,
  isScene,
  losses,
  onDocument,
  openDocument,
  doc,
  resumed,
  unsaved,
} from "./common/document.js";
import { kept } from "./common/state.js";
import { patchView } from "./patch/view.js";
import { sceneView } from "./scene/view.js";

const CUT_OFF = {
  "cut off": "Cut off from the studio. Your work is kept in this tab, which reconnects as soon as the studio is back.",
  elsewhere: `The studio at this address now works in another folder. Start it in ${offers.folder} to go on.`,
};

addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  complain(event.reason);
});
addEventListener("beforeunload", (event) => losses().length && event.preventDefault()); // closing the tab ends its state
listen("status", () => {
  const download = unsaved().length > 0 && button("Download unsaved edits", downloadUnsaved, ".primary");
  show(byId("link"), status !== "joined" && [html("p", {}, CUT_OFF[status]), download]);
});

await resumed;
const own = kept("shell", { view: "scene" });
const scene = sceneView();
const brdf = brdfView();
const views = { scene, patch: patchView(scene.pose), brdf };
const tabs = Object.entries(views).map(([name, { title }]) =>
  html("button", { role: "tab", onclick: () => go(name) }, title),
);
const openButton = button(
  "Open…",
  async () => open(await chooseFile("Open a file", ["model", "patch", "environment", "shading"])),
  ".quiet",
);

/** Show a view, as a step that the browser's Back takes back. */
function go(name) {
  if (name === own.view) return;
  history.pushState(null, "", `#${name}`);
  enter();
}

/** Show the view that the address names. */
function enter() {
  const asked = location.hash.slice(1);
  views[own.view].leave();
  if (Object.hasOwn(views, asked)) own.view = asked;
  history.replaceState(null, "", `#${own.view}`);
  Object.entries(views).forEach(([name, view], index) => {
    view.element.hidden = name !== own.view;
    tabs[index].ariaSelected = `${name === own.view}`;
  });
  show(byId("actions"), openButton, views[own.view].actions);
  showTitle();
  views[own.view].enter();
}

function showTitle() {
  const name = doc.name ? lastPart(doc.name) : doc.patch ? "Untitled patch" : "Demo scene";
  const needsAttention = doc.patch?.error || doc.patch?.conflict || doc.model?.error;
  const note = needsAttention
    ? html("small.problem", {}, "Needs attention")
    : doc.patch?.changed && html("small", {}, "Edited");
  show(byId("title"), own.view !== "brdf" && [name, note]);
  document.title = `${name} · Burnish`;
}

/** @param {StudioFile | null} file */
async function open(file) {
  if (!file) return;
  const isUpload = Boolean(file.others);
  let rest = file.others ?? [];
  if (file.kind === "shading") {
    go("brdf");
    await brdf.useModel(file.name);
  } else if (isScene(file)) {
    if (!(await openDocument(file.name))) return;
    if (file.kind === "model" || (own.view === "brdf" && !doc.patch?.error)) go("scene");
    rest = rest.filter(({ name, kind }) => kind !== "image" && !doc.files.includes(name));
    const sky = file.kind === "model" && rest.find(({ kind }) => kind === "environment");
    if (sky) await scene.useEnvironment(sky.name);
    rest = rest.filter((other) => other !== sky);
    if (isUpload) notify(`Copied to ${file.name}. The studio follows that copy, and not your original.`);
  } else {
    go("scene");
    await scene.useEnvironment(file.name);
  }
  const strays = isScene(file) ? [] : (file.strays ?? []); // beside a model, they are its buffers and licences
  const notes = [
    rest.length && `Stored too, and listed under Open…: ${someOf(rest.map(({ name }) => name))}.`,
    strays.length && `The studio cannot open ${someOf(strays)}.`,
  ].filter(Boolean);
  if (notes.length) notify(`Opened ${lastPart(file.name)}. ${notes.join(" ")}`, "warning");
}

show(byId("views"), tabs);
show(
  byId("main"),
  Object.values(views).map((view) => view.element),
);
onDocument((isNew) => {
  if (isNew && doc.patch?.error) go("patch");
  showTitle();
});
acceptDrops(open);
addEventListener("hashchange", enter);
if (isNewTab && doc.patch?.error) history.replaceState(null, "", "#patch");
enter();
if (isNewTab && !isScene(offers.first)) await open(offers.first).catch(complain);
