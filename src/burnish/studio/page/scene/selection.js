// The selected object: in the list, outlined in the picture, and with its material.

import { html, section } from "../common/dom.js";
import { call, cancel, latest, unlessCutOff } from "../common/link.js";
import { busy } from "../common/notices.js";
import { change, doc } from "../common/document.js";
import { kept } from "../common/state.js";
import { materialPanel } from "./material.js";
import { objectList } from "./objects.js";

const REST_MILLISECONDS = 120;

/** A layer of its own, so that choosing an object does not start the picture again. It is hidden while things move. */
function outline({ settings, picture }, selected) {
  const layer = html("canvas.outline", { hidden: true });
  let [drawn, resting, revision] = ["", 0, 0];
  const wanted = () => {
    const { view, camera, animation, time } = settings();
    return { index: selected(), size: picture.size, view, camera, animation, time };
  };
  const keyOf = (asked) => JSON.stringify([asked, revision]);

  async function draw() {
    if (picture.size.includes(0)) return; // the view is not on show
    const key = keyOf(wanted());
    // With all of the picture's settings: another light or ground would make the renderer drop its shadows.
    const answer = await call("outline", { ...settings(), ...wanted() });
    const bitmap = answer && (await createImageBitmap(answer.file));
    if (!bitmap || key !== keyOf(wanted())) return;
    Object.assign(layer, { width: bitmap.width, height: bitmap.height, hidden: false });
    layer.getContext("bitmaprenderer")?.transferFromImageBitmap(bitmap);
    drawn = key;
  }
  function refresh() {
    if (drawn === keyOf(wanted())) return;
    [drawn, layer.hidden] = ["", true];
    clearTimeout(resting);
    if (selected() !== null) resting = setTimeout(() => draw().catch(unlessCutOff), REST_MILLISECONDS);
  }
  picture.onShown(refresh);
  function outdate() {
    revision++;
    cancel("outline"); // that of a heavy scene takes long
    refresh();
  }
  return { layer, refresh, outdate };
}

export function selectionPanel(context) {
  const { picture, settings } = context;
  const own = kept("selection", { index: /** @type {number | null} */ (null) });
  const line = outline(context, () => own.index);
  const material = materialPanel(() => picture.redraw());
  const objects = objectList({
    onSelect: select,
    async onHide(index, hidden) {
      await change("hide", { index, hidden });
      line.outdate();
      picture.redraw();
    },
  });
  const describe = latest(async () => material.present(own.index === null ? null : await call("material", own)));

  function select(index) {
    own.index = index;
    objects.select(index);
    line.refresh();
    describe();
  }

  return {
    element: [section("Objects", objects.parts), material.element],
    layer: line.layer,
    refresh: line.refresh,
    outdate: line.outdate,
    async pick(event) {
      const asked = { ...settings(), size: picture.size, at: picture.placeOf(event) };
      const found = await busy("Finding the object", () => call("pick", asked));
      if (found) select(found.index);
    },
    follow(isNew) {
      objects.reload();
      line.outdate();
      select(isNew || (own.index ?? 0) >= doc.objects ? null : own.index);
    },
  };
}
