// Tracing, and taking a picture away: as a file, or as the words that make it again.

import { control, segments } from "../common/controls.js";
import { button, download, html, section } from "../common/dom.js";
import { call, cancel } from "../common/link.js";
import { busy, modal } from "../common/notices.js";
import { doc, stemOf } from "../common/document.js";
import { kept } from "../common/state.js";

const SCALES = [1, 2, 3].map((times) => [times, `${times}×`]);

export function outputPanel({ changed, settings, change, picture }) {
  const own = kept("output", { scale: 1, samples: 256 });
  let traced; // the traced picture that is up, if one is
  const progress = html("p.hint.samples");

  const trace = control(
    { kind: "bool", label: "Trace", help: "Follow real paths of light. The picture clears up as samples come in." },
    false,
    (on) => change({ samples: on ? own.samples : null }),
  );
  const samples = control(
    { kind: "integer", label: "Samples", low: 1, high: 4096, logarithmic: true },
    own.samples,
    (most) => change({ samples: (own.samples = most) }),
  );
  const denoise = control({ kind: "bool", label: "Denoise" }, false, (on) => change({ denoise: on || null }));
  const tracing = html(".stack", {}, samples, denoise, progress);
  const scales = segments({ label: "Saved size", choices: SCALES }, own.scale, (scale) => (own.scale = scale));

  picture.onShown((shown) => {
    traced = shown.samples ? shown : undefined;
    progress.textContent = `${shown.samples ?? 0} of ${own.samples} samples`;
  });

  /** A traced picture is taken away as far as it has come. */
  function asked() {
    const size = picture.size.map((side) => side * own.scale);
    return { ...settings(), size, samples: changed.samples && (traced?.samples ?? changed.samples) };
  }

  async function savePicture() {
    const context = asked();
    const render = (report) => call("export", context, report);
    const isUp = traced && own.scale === 1 && JSON.stringify(traced.settings) === JSON.stringify(settings());
    const answer = isUp ? traced : await busy(`Rendering ${context.size.join(" × ")}`, render, () => cancel("export"));
    if (answer) download(answer.file, `${stemOf(doc.name)}.png`);
  }

  async function copyRecipe() {
    if (picture.problem) throw new Error(`The picture cannot be drawn. Mend that first: ${picture.problem}`);
    const { text, note } = await call("recipe", asked());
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

  return {
    element: section("Output", trace, tracing, html(".saved", {}, html("span", {}, "Saved size"), scales)),
    refresh() {
      trace.set(Boolean(changed.samples));
      denoise.set(Boolean(changed.denoise));
      tracing.hidden = !changed.samples;
    },
    savePicture,
    copyRecipe,
  };
}
