// Where a wire starts or ends. Dragging it draws one; pressing it, with the pointer or a key, lists what it can take.

import { drag as follow, html } from "../common/dom.js";

export function socket(look, kind, label, { drag, press }) {
  function onpointerdown(down) {
    if (down.button) return;
    down.stopPropagation();
    drag(down);
    follow(
      down,
      () => {},
      (up, moved) => !moved && up.type === "pointerup" && press(),
    );
  }
  const onclick = (event) => event.detail === 0 && press(); // from the keyboard
  return html(`button.socket${look}`, { "data-kind": kind, title: kind, "aria-label": label, onpointerdown, onclick });
}
