// The Scene view: the picture, and the controls of what it holds, its light and its look.

import { captions } from "../common/captions.js";
import { form } from "../common/controls.js";
import { button, count, html } from "../common/dom.js";
import { listen, offers } from "../common/link.js";
import { Orbit } from "../common/orbit.js";
import { Picture } from "../common/picture.js";
import { onDocument, doc } from "../common/document.js";
import { kept } from "../common/state.js";
import { cameraPanel } from "./camera.js";
import { contentsPanel } from "./contents.js";
import { environmentPanel } from "./environment.js";
import { lookPanel } from "./look.js";
import { outputPanel } from "./output.js";
import { passBar } from "./passes.js";
import { selectionPanel } from "./selection.js";

const USUAL = { rotation: 0, intensity: 1, tonemap: "neutral", shadows: true, shown: "rgba", time: 0 };
const OF_ONE_DOCUMENT = ["camera", "animation", "time", "ground_height"];

export function sceneView() {
  // `changed` has the options of studio/settings.py that the user has set. The rest follow the scene.
  const own = kept("scene", { changed: /** @type {Record<string, any>} */ ({}), view: null });
  const { changed } = own;
  const shown = /** @type {Record<string, any>} */ ({ ...USUAL, ...doc.own, ...changed });
  const settings = () => ({ ...changed, dressed: true, view: own.view });
  const picture = new Picture("picture", settings);
  const controls = form(shown, (name) => change({ [name]: shown[name] }));
  const orbit = new Orbit(
    picture,
    own,
    () => change({}),
    (event) => selection.pick(event),
  );

  /** Null gives a setting back to the scene. */
  function change(values) {
    for (const [name, value] of Object.entries(values)) {
      if (value === null) delete changed[name];
      else changed[name] = value;
    }
    const light = changed.environment ? { rotation: 0, intensity: 1 } : {};
    Object.assign(shown, USUAL, doc.own, light, changed);
    controls.refresh();
    for (const panel of panels) panel.refresh();
    picture.redraw();
  }

  /** What each panel works with. `shown` has every setting's value, whether the user or the scene gave it. */
  const context = { changed, shown, settings, change, field: controls.field, picture, orbit };
  const [selection, environment, output, passes] = [
    selectionPanel(context),
    environmentPanel(context),
    outputPanel(context),
    passBar(context),
  ];
  const counts = html("p.hint");
  const aside = [output, contentsPanel(context), selection, environment, lookPanel(context), cameraPanel(context)];
  const panels = [...aside, passes];

  function follow(isNew) {
    const gone = OF_ONE_DOCUMENT.filter(
      (name) =>
        isNew ||
        (name === "camera" && changed.camera >= doc.cameras.length && doc.objects) ||
        (name === "animation" && doc.objects && !doc.animations.some(([each]) => each === changed.animation)),
    );
    for (const name of gone) delete changed[name];
    counts.textContent = `${count(doc.objects, "object")}, ${count(doc.triangles, "triangle")}`;
    if (isNew) orbit.reset();
    else change({});
    selection.follow(isNew);
  }
  onDocument((isNew) => (isNew || !element.hidden) && follow(isNew)); // a hidden view catches up when it is entered
  listen("environment", () => picture.redraw());

  const explain = (drawn) =>
    doc.patch?.error
      ? `The picture is from before an error in the patch: ${doc.patch.error.text}`
      : passes.caption(drawn);
  const stage = html(".stage", {}, picture.element, selection.layer, captions(picture, explain), passes.element);
  const footer = html("footer.group", {}, counts, html("p.hint", {}, offers.device));
  const element = html(
    ".scene",
    {},
    stage,
    html(
      "aside",
      {},
      aside.map((panel) => panel.element),
      footer,
    ),
  );
  return {
    title: "Scene",
    element,
    actions: [
      button("Copy command", output.copyRecipe, ".quiet"),
      button("Save picture", output.savePicture, ".primary"),
    ],
    enter: () => follow(false),
    leave() {
      picture.stop();
      selection.outdate();
    },
    useEnvironment: environment.use,
    pose: () => ({ animation: changed.animation, time: shown.time }),
  };
}
