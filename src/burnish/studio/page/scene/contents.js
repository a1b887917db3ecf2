// Which of a file's scenes, variants and animations is shown, and which way is up.

import { control, segments } from "../common/controls.js";
import { button, html, section, show } from "../common/dom.js";
import { rounded } from "../common/maths.js";
import { busy } from "../common/notices.js";
import { change as changeDocument, doc, setDocument } from "../common/document.js";

const AXES = [
  ["y", "Y is up"],
  ["z", "Z is up"],
];

/** A menu of a file's things, by number. Its first entry, `usual`, stands for null. */
export function numberedMenu(label, usual, onChange) {
  const menu = control({ kind: "choice", label, choices: [] }, "", (index) => onChange(index ? Number(index) : null));
  function present(names, chosen) {
    menu.offer([["", usual], ...names.map((name, index) => [`${index}`, name || `${label} ${index}`])]);
    menu.set(`${chosen ?? ""}`);
  }
  return Object.assign(menu, { present });
}

function player({ changed, shown, change, picture }) {
  const row = html(".player");
  let slider;
  let length = NaN;
  let origin = NaN; // the clock's reading at time 0, while it plays
  const isPlaying = () => !Number.isNaN(origin);
  const seconds = () => performance.now() / 1000;
  function play(on) {
    origin = on ? seconds() - shown.time : NaN;
    toggle.textContent = on ? "Pause" : "Play";
    if (on) picture.redraw();
  }
  const toggle = button("Play", () => play(!isPlaying()));
  const menu = numberedMenu("Animation", "None", (index) =>
    change({ animation: index === null ? null : doc.animations[index][0], time: null }),
  );
  // Each picture asks for the next, so a slow device drops frames and keeps the pace.
  picture.onShown(() => isPlaying() && change({ time: rounded((seconds() - origin) % (length || 1), 4) }));

  function refresh() {
    const index = doc.animations.findIndex(([name]) => name === changed.animation);
    menu.present(
      doc.animations.map(([name]) => name),
      index < 0 ? null : index,
    );
    [menu.hidden, row.hidden] = [!doc.animations.length, index < 0];
    if (index < 0) return play(false);
    if (length !== (length = doc.animations[index][1])) {
      slider = control({ kind: "number", label: "Time", low: 0, high: length, unit: " s" }, 0, (time) => {
        play(false);
        change({ time });
      });
      show(row, toggle, slider);
    }
    slider.set(shown.time);
  }
  return { parts: [menu, row], refresh };
}

export function contentsPanel(context) {
  async function choose(choices) {
    try {
      setDocument(await busy("Reading the model", () => changeDocument("choose", choices)));
      if (!("variant" in choices)) context.orbit.reset();
    } finally {
      refresh();
    }
  }
  const scenes = numberedMenu("Scene", "The file's choice", (scene) => choose({ scene }));
  const variants = numberedMenu("Variant", "None", (variant) => choose({ variant }));
  const up = segments({ label: "Up axis", choices: AXES }, "y", (axis) => choose({ up: axis }));
  const animation = player(context);
  const element = section("File", scenes, variants, animation.parts, up);

  function refresh() {
    const { model, animations } = doc;
    scenes.present(model?.scenes ?? [], model?.choices.scene);
    variants.present(model?.variants ?? [], model?.choices.variant);
    up.set(model?.choices.up ?? "y");
    [scenes.hidden, variants.hidden, up.hidden] = [!model || model.scenes.length < 2, !model?.variants.length, !model];
    element.hidden = !model && !animations.length;
    animation.refresh();
  }
  return { element, refresh };
}
