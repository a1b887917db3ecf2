// What a picture of the open scene cannot say for itself.

import { count, html, show } from "./dom.js";
import { onPiece, piece } from "./piece.js";

export const heaviness = () => `${count(piece.objects, "object")} and ${count(piece.triangles, "triangle")}`;

/** @param {(shown: any) => string | null | undefined} explain may add a caption for the picture that is up */
export function captions(picture, explain = () => null) {
  const element = html(".captions", { role: "status" });
  let shown;
  function present() {
    const error = piece.model?.error;
    const isSketch = piece.heavy && shown?.pace !== "resting";
    const texts = [
      error && `${error}. ${piece.objects ? "The picture is from before that." : "It opens when it can be read."}`,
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
  onPiece(present);
  present();
  return element;
}
