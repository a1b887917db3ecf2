// Taking a picture away: as a file, or as the words that make it again.

import { button, html } from "../common/dom.js";
import { download } from "../common/files.js";
import { call } from "../common/link.js";
import { busy, modal } from "../common/notices.js";
import { piece } from "../common/piece.js";

export async function savePicture(shot) {
  const answer = await busy(`Rendering ${shot.size.join(" × ")}`, () => call("export", shot));
  const stem =
    piece.name
      ?.split("/")
      .pop()
      .replace(/\.\w+$/, "") ?? "burnish";
  if (answer) download(answer.file, `${stem}.png`);
}

export async function copyRecipe(shot) {
  const { text, note } = await call("recipe", shot);
  // Browsers lend the clipboard only to localhost and HTTPS.
  const isCopied = await navigator.clipboard?.writeText(text).then(
    () => true,
    () => false,
  );
  await modal("question", (close) => [
    html("h1", {}, isCopied ? "Copied" : "Copy this"),
    html("p", {}, note),
    html("pre", {}, text),
    html("footer", {}, button("Done", close, ".primary")),
  ]);
}
