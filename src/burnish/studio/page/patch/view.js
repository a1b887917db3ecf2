// The Patch view: the node editor, beside the picture that `burnish render` would make of the patch.

import { button, html, isTyping, show } from "../common/dom.js";
import { call, latest } from "../common/link.js";
import { askText, confirm, notify } from "../common/notices.js";
import { Orbit } from "../common/orbit.js";
import { Picture } from "../common/picture.js";
import { newPatch, onPiece, piece, setPiece } from "../common/piece.js";
import { Graph } from "./graph.js";

/** Steps are [verb, ...arguments]. Those with the same `gesture` are undone together. */
async function edit(steps, gesture = null) {
  setPiece(await call("edit_patch", { steps, gesture }));
}

async function save(places, name, overwrite = false) {
  const answer = await call("save_patch", { places, name, overwrite });
  if (!answer.question) {
    setPiece(answer);
    notify(`Saved ${answer.name}`);
  } else if (
    await confirm("Overwrite the file?", `${answer.question} Saving would replace what it holds now.`, "Overwrite")
  ) {
    await save(places, name, true);
  }
}

/** The steps that write a view into the patch's camera, which is added if there is none. */
function cameraSteps({ eye, target, fov }) {
  const { nodes } = piece.patch;
  const output = nodes.find((node) => node.type === "RenderScene");
  if (!output) throw new Error("The patch needs a RenderScene node to take a camera.");
  const wired = nodes.find((node) => node.name === output.inputs.camera?.wires[0] && node.type === "Camera");
  let name = wired?.name ?? "camera";
  while (!wired && nodes.some((node) => node.name === name)) name += "_";
  const pins = Object.entries({ eye, target, fov, up: null, height: null }).map(([pin, value]) => [
    "set",
    `${name}.${pin}`,
    value,
  ]);
  return wired ? pins : [["add", "Camera", name], ...pins, ["connect", name, `${output.name}.camera`, false]];
}

export function patchView({ nodeTypes }) {
  const graph = new Graph(nodeTypes, { edit, slide: latest(edit, ([[, address]]) => address) });
  const picture = new Picture("picture", () => piece && { view: orbit.view });
  const orbit = new Orbit(picture, { onChange: () => (viewBar.hidden = !orbit.view || !piece.patch) });
  const keepView = () => edit(cameraSteps(orbit.view)).then(() => orbit.reset());
  const viewBar = html(
    ".floating",
    { hidden: true },
    button("Keep this view", keepView, ".quiet"),
    button("Back to the patch's", () => orbit.reset(), ".quiet"),
  );

  async function saveAs() {
    const name = await askText(
      "Save the patch",
      "It goes in the folder that its paths start from.",
      "scene.toml",
      "Save",
    );
    if (name) await save(graph.places(), name);
  }
  const saveNow = () => (piece.name ? save(graph.places(), null) : saveAs());
  const undo = button("Undo", () => edit([["undo"]]), ".quiet");
  const redo = button("Redo", () => edit([["redo"]]), ".quiet");
  const saving = [button("Save as…", saveAs, ".quiet"), button("Save patch", saveNow, ".primary")];
  const tools = html(
    ".floating",
    {},
    button("Add node", () => graph.addBySearch()),
    undo,
    redo,
    button("Fit", () => graph.fit(), ".quiet"),
  );
  const banners = html(".banners");
  const invitation = html(".invitation");
  const element = html(
    ".patch",
    {},
    html(".stage", {}, graph.element, banners, tools, invitation),
    html(".stage.preview", {}, picture.element, viewBar),
  );

  function present(isNew) {
    const { patch, name } = piece;
    for (const part of [graph.element, tools, ...saving]) part.hidden = !patch;
    show(
      invitation,
      html("h1", {}, "Build a scene from nodes"),
      html("p.hint", {}, "A patch is a short text file that wires shapes, materials and lights into a scene."),
      button(name ? "Start a patch from this model" : "Start a patch", newPatch, ".primary"),
    ).hidden = Boolean(patch);
    const reload = button("Reload the file", () => edit([["reload"]]));
    const isPlaced = patch?.nodes.some((node) => node.name === patch.error?.node);
    show(
      banners,
      patch?.conflict && html(".notice.warning", { role: "alert" }, html("p", {}, patch.conflict), reload),
      patch?.error && !isPlaced && html(".notice.error", { role: "alert" }, html("p", {}, patch.error.text)),
    );
    if (patch) {
      [undo.disabled, redo.disabled] = [!patch.canUndo, !patch.canRedo];
      graph.present(patch, isNew);
    }
    if (isNew) orbit.reset();
    else picture.redraw();
  }
  onPiece(present);

  addEventListener("keydown", (event) => {
    if (element.hidden || !piece?.patch || document.querySelector("dialog")) return;
    const key = `${event.ctrlKey || event.metaKey ? "ctrl+" : ""}${event.shiftKey ? "shift+" : ""}${event.key.toLowerCase()}`;
    const action = {
      "ctrl+s": saveNow,
      "ctrl+z": () => undo.click(),
      "ctrl+shift+z": () => redo.click(),
      "ctrl+y": () => redo.click(),
      a: () => graph.addBySearch(),
      f: () => graph.fit(),
      delete: () => graph.removeSelected(),
      backspace: () => graph.removeSelected(),
    }[key];
    if (!action || (isTyping(event) && key !== "ctrl+s")) return;
    event.preventDefault();
    action();
  });

  return { title: "Patch", element, actions: saving, enter: () => graph.settle() };
}
