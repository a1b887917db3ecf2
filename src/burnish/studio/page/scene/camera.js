// The camera: one of the file's, or the view that the user has moved to.

import { control, dim } from "../common/controls.js";
import { button, html, section } from "../common/dom.js";
import { doc } from "../common/document.js";
import { numberedMenu } from "./contents.js";

export function cameraPanel({ changed, settings, change, picture, orbit }) {
  const cameras = numberedMenu("Camera", "Default", (camera) => {
    change({ camera });
    orbit.reset();
  });
  const lens = control({ kind: "number", label: "Field of view", low: 5, high: 120, unit: "°" }, 40, (fov) =>
    orbit.setLens(fov),
  );
  picture.onShown(({ view }) => {
    lens.set((settings().view ?? view).fov);
    dim(lens, Boolean(view.height));
  });
  const zoom = html(
    ".pair",
    {},
    button("Zoom out", () => orbit.zoom(-1)),
    button("Zoom in", () => orbit.zoom(1)),
  );
  return {
    element: section(["Camera", button("Reset view", () => orbit.reset(), ".link")], cameras, lens, zoom),
    refresh() {
      cameras.present(doc.cameras, changed.camera);
      cameras.hidden = !doc.cameras.length;
    },
  };
}
