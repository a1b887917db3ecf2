// The Patch view: the node editor, beside the picture that `burnish render` would make of the patch.

import { captions } from "../common/captions.js";
import { button, html, isTyping, show } from "../common/dom.js";
import { askText, busy, clear, confirm, notify } from "../common/notices.js";
import { Orbit } from "../common/orbit.js";
import { Picture } from "../common/picture.js";
import { change, newPatch, onDocument, doc, setDocument } from "../common/document.js";
import { kept } from "../common/state.js";
import { Graph } from "./graph.js";

/**
 * Steps are [verb, ...arguments]. Those with the same `gesture` are undone together.
 * @param {string | null} gesture
 */
async function edit(steps, gesture = null) {
  clear("refusal");
  let state;
  try {
    const answer = await busy("Evaluating", () => change("edit_patch", { steps, gesture }, gesture));
    const { node, pin, reason } = answer.patch.error ?? {};
    if (answer.refused) notify(`Nothing was changed. ${[node, pin].filter(Boolean).join(".")}: ${reason}`, "refusal");
    else state = answer;
    return !answer.refused;
  } finally {
    setDocument(state ?? doc); // if nothing changed, the controls go back
  }
}

/** Right after a refusal, the user means to take back the refused edit, and not the good one before it. */
const undo = () => clear("refusal") || edit([["undo"]]);
const redo = () => edit([["redo"]]);

async function save(places, name, overwrite = false) {
  const answer = await change("save_patch", { places, name, overwrite });
  if (!answer.question) {
    setDocument(answer);
    notify(`Saved ${answer.name}`);
  } else if (
    await confirm("Overwrite the file?", `${answer.question} Saving would replace what it holds now.`, "Overwrite")
  ) {
    await save(places, name, true);
  }
}

/** A figure counts once its field has lost the focus. */
function enterWhatIsTyped() {
  const field = document.activeElement;
  if (!(field instanceof HTMLInputElement) || field.type !== "text") return;
  field.blur();
  field.focus();
}

/** The steps that write a view into the patch's camera, which is added if there is none. */
function cameraSteps(view) {
  const { eye, target, fov, height = null } = view;
  const nodes = doc.patch?.nodes ?? [];
  const output = nodes.find((node) => node.type === "RenderScene");
  if (!output) throw new Error("The patch needs a RenderScene node to take a camera.");
  const wired = nodes.find((node) => node.name === output.inputs.camera?.wires[0] && node.type === "Camera");
  let name = wired?.name ?? "camera";
  while (!wired && nodes.some((node) => node.name === name)) name += "_";
  const values = { eye, target, up: null, ...(height ? { height } : { fov, height }) };
  const pins = Object.entries(values).map(([pin, value]) => ["set", `${name}.${pin}`, value]);
  return wired ? pins : [["add", "Camera", name], ...pins, ["connect", name, `${output.name}.camera`, false]];
}

/** `pose()` gives the animation and the time that the Scene view shows. */
export function patchView(pose) {
  const own = kept("patch", { view: null });
  const graph = new Graph((steps, gesture) => {
    history[0].disabled = false; // an edit can be undone while it is still being evaluated
    return edit(steps, gesture);
  });
  const picture = new Picture("picture", () => ({ view: own.view }));
  const orbit = new Orbit(picture, own, showView);
  const viewBar = html(
    ".floating",
    {},
    button("Keep this view", async () => (await edit(cameraSteps(own.view))) && orbit.reset(), ".quiet"),
    button("Back to the patch's", () => orbit.reset(), ".quiet"),
  );
  function showView() {
    viewBar.hidden = !own.view || !doc.patch;
    picture.redraw();
  }

  async function saveAs() {
    const name = await askText(
      "Save the patch",
      "It goes in the folder that its paths start from.",
      "scene.toml",
      "Save",
    );
    if (name) await save(graph.places(), name);
  }
  function saveNow() {
    enterWhatIsTyped();
    return doc.name ? save(graph.places(), null) : saveAs();
  }
  const history = [button("Undo", undo, ".quiet"), button("Redo", redo, ".quiet")];
  const saving = [button("Save as…", saveAs, ".quiet"), button("Save patch", saveNow, ".primary")];
  const zoom = (sign, label, steps) =>
    html("button.quiet", { "aria-label": label, onclick: () => graph.zoom(steps) }, sign);
  const tools = html(
    ".floating",
    {},
    button("Add node", () => graph.addBySearch()),
    history,
    button("Fit", () => graph.fit(), ".quiet"),
    zoom("−", "Zoom out", -1),
    zoom("+", "Zoom in", 1),
  );
  const banners = html(".banners");
  const start = button("", () => newPatch(pose()), ".primary");
  const invitation = html(
    ".invitation",
    {},
    html("h1", {}, "Build a scene from nodes"),
    html("p.hint", {}, "A patch is a short text file that wires shapes, materials and lights into a scene."),
    start,
  );
  const element = html(
    ".patch",
    {},
    html(".stage", {}, tools, graph.element, banners, invitation),
    html(".stage.preview", {}, picture.element, captions(picture), viewBar),
  );
  const reload = button("Reload the file", () => edit([["reload"]]));

  function present(isNew) {
    const { patch, name } = doc;
    for (const part of [graph.element, tools, ...saving]) part.hidden = !patch;
    invitation.hidden = Boolean(patch);
    start.textContent = name ? "Start a patch from this model" : "Start a patch";
    const isPlaced = patch?.nodes.some((node) => node.name === patch.error?.node);
    show(
      banners,
      patch?.conflict && html(".notice.warning", { role: "alert" }, html("p", {}, patch.conflict), reload),
      patch?.error && !isPlaced && html(".notice.error", { role: "alert" }, html("p", {}, patch.error.text)),
    );
    if (patch) {
      [history[0].disabled, history[1].disabled] = [!patch.canUndo, !patch.canRedo];
      graph.present(patch, isNew);
    }
    if (isNew) orbit.reset();
    else showView();
  }
  onDocument(present);
  present(false);

  const shortcuts = {
    "ctrl+z": undo,
    "ctrl+shift+z": redo,
    "ctrl+y": redo,
    a: () => graph.addBySearch(),
    f: () => graph.fit(),
  };
  addEventListener("keydown", (event) => {
    if (!doc.patch || !event.key || event.altKey) return;
    const key = `${event.ctrlKey || event.metaKey ? "ctrl+" : ""}${event.shiftKey ? "shift+" : ""}${event.key.toLowerCase()}`;
    const action = key === "ctrl+s" ? saveNow : !element.hidden && !isTyping(event) && shortcuts[key];
    if (!action || (document.querySelector("dialog") && action !== saveNow)) return;
    event.preventDefault();
    if (!document.querySelector("dialog")) action();
  });

  return {
    title: "Patch",
    element,
    actions: [button("New blank patch", () => newPatch({ blank: true }), ".quiet"), saving],
    enter: () => graph.settle(),
    leave: () => picture.stop(),
  };
}
