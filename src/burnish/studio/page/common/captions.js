// What a picture of the open scene cannot say for itself.

import { count, html, show } from "./dom.js";
import { onDocument, doc } from "./document.js";

export const heaviness = () => `${count(doc.objects, "object")} and ${count(doc.triangles, "triangle")}`;

/** @param {(shown: any) => string | null | undefined} explain may add a caption for the picture that is up */
export function captions(picture, explain = () => null) {
  const element = html(".captions", { role: "status" });
  let shown;
  function present() {
    const error = doc.model?.error;
    const isSketch = doc.heavy && shown?.pace !== "resting";
    const texts = [
      error && `${error}. ${doc.objects ? "The picture is from before that." : "It opens when it can be read."}`,
      isSketch &&
        `A heavy scene: ${heaviness()}. This sketch shows a part while the whole is drawn. Any change stops that.`,
      shown && explain(shown),
    ].filter(Boolean);
    if (texts.join("") !== element.textContent)
      show(
        element,
        texts.map((text) => html("p", {}, text)),
      );
  }
  picture.onShown((next) => {
    shown = next;
    present();
  });
  onDocument(present);
  present();
  return element;
}
