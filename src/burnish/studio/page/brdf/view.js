// The BRDF view: one or two models, with their lobes, plots, lit objects, formulas and verdicts.

import { form, segments } from "../common/controls.js";
import { button, html } from "../common/dom.js";
import { call, latest, listen } from "../common/link.js";
import { complain } from "../common/notices.js";
import { Picture } from "../common/picture.js";
import { Lobes } from "./lobe.js";
import { albedoPlot, polarPlot } from "./plots.js";
import { quiz } from "./quiz.js";
import { Slot } from "./slot.js";
import { draggableSun } from "./sun.js";

const USUAL = {
  light_azimuth: 0,
  light_altitude: 45,
  sun_azimuth: -35,
  sun_altitude: 30,
  exposure: 0,
  shape: "sphere",
};
const FIRST_MODELS = [
  { name: "kurt", values: { albedo: "#7a3b22", f0: 0.12 } },
  { name: "phong", values: { albedo: "#2a5068" } },
];

const card = (look, title, ...children) => html(`section.card.${look}`, {}, html("h2", {}, title), children);
const angle = (name, label, low, high) => ({ name, label, kind: "number", low, high, unit: "°" });

export function brdfView({ models, questions }) {
  const state = { ...USUAL, comparing: false };
  const slots = FIRST_MODELS.map((_, index) => new Slot(index, models, modelsChanged));
  const inUse = () => slots.slice(0, state.comparing ? 2 : 1);
  const values = () => inUse().map((slot) => slot.values);
  const isReady = () => inUse().every((slot) => slot.name);
  let loading = null;
  let revision = 0; // of the models and their values
  const studied = { laws: null, albedos: null };

  const picture = new Picture(
    "lit_object",
    () =>
      isReady() && {
        values: values(),
        shape: state.shape,
        azimuth: state.sun_azimuth,
        altitude: state.sun_altitude,
        exposure: state.exposure,
      },
  );
  const sun = draggableSun(picture, (sun_azimuth, sun_altitude) => {
    Object.assign(state, { sun_azimuth, sun_altitude });
    controls.refresh();
    picture.redraw();
  });
  const [lobes, polar, albedo] = [new Lobes(), polarPlot(), albedoPlot()];

  const updateLobes = latest(async () => {
    const light = { azimuth: state.light_azimuth, altitude: state.light_altitude };
    const answer = await call("lobes", { values: values(), ...light });
    lobes.present(answer, light);
    polar.present(answer, light);
  });

  /** The integrals wait until the controls are at rest, so that they never hold up a drag. */
  async function study() {
    const [asked, azimuth] = [revision, state.light_azimuth];
    if (studied.albedos !== `${asked} ${azimuth}`) {
      const curves = await call("albedos", { values: values(), azimuth });
      if (!curves || asked !== revision) return;
      albedo.present(curves);
      studied.albedos = `${asked} ${azimuth}`;
    }
    if (studied.laws === asked) return;
    const verdicts = await call("laws", { values: values() });
    if (!verdicts || asked !== revision) return;
    verdicts.forEach((laws, index) => slots[index].judge(laws));
    studied.laws = asked;
  }
  picture.element.addEventListener("shown", ({ detail }) => detail.pace !== "moving" && study());

  function modelsChanged() {
    revision++;
    element.classList.toggle("comparing", state.comparing);
    slots[1].panel.hidden = slots[1].card.hidden = !state.comparing;
    for (const slot of slots) slot.doubt();
    if (!isReady()) return;
    updateLobes();
    picture.redraw();
  }

  let resting = 0;
  const controls = form(state, (name) => {
    if (name === "comparing") return modelsChanged();
    if (!name.startsWith("light")) return picture.redraw();
    updateLobes();
    clearTimeout(resting);
    resting = setTimeout(study, 300);
  });
  const { field } = controls;

  async function setUp({ models: wanted, ...others }) {
    await loading;
    Object.assign(state, USUAL, others, { comparing: wanted.length > 1 });
    controls.refresh();
    await Promise.all(wanted.map((model, index) => slots[index].choose(model.name, model.values)));
  }

  const test = html("aside.quiz", {}, quiz(questions, setUp));
  const toggleTest = button(
    "Self-test",
    () => toggleTest.setAttribute("aria-pressed", !(test.hidden = !test.hidden)),
    ".quiet",
  );
  toggleTest.setAttribute("aria-pressed", true);
  const shapes = field({
    name: "shape",
    kind: "segments",
    choices: [
      ["sphere", "Sphere"],
      ["torus", "Torus"],
      ["box", "Box"],
    ],
  });
  const scales = segments(
    {
      label: "Scale",
      choices: [
        ["log", "Log"],
        ["linear", "Linear"],
      ],
    },
    "log",
    (scale) => {
      lobes.setScale(scale);
      polar.setScale(scale);
    },
  );

  const element = html(
    ".brdf",
    {},
    html(
      "aside",
      {},
      slots[0].panel,
      html(".group.compare", {}, field({ name: "comparing", kind: "bool", label: "Compare with another" })),
      slots[1].panel,
    ),
    html(
      ".board",
      {},
      card(
        "lit",
        ["In the sun", shapes],
        html(".stage", { title: "Drag to move the sun" }, picture.element, sun),
        html(
          "footer",
          {},
          field(angle("sun_azimuth", "Azimuth", -180, 180)),
          field(angle("sun_altitude", "Altitude", -90, 90)),
          field({ name: "exposure", kind: "number", low: -6, high: 6 }),
        ),
      ),
      card(
        "lobe",
        ["Lobe", scales],
        lobes.element,
        html(
          "footer",
          {},
          field(angle("light_azimuth", "Light azimuth", -180, 180)),
          field(angle("light_altitude", "Light altitude", 1, 90)),
        ),
      ),
      card("polar", "In the plane of the light", polar.element),
      card("albedo", "Albedo by angle of view", albedo.element),
      html(
        ".facts",
        {},
        slots.map((slot) => slot.card),
      ),
    ),
    test,
  );

  listen("model", (model) => slots[model.slot].reloaded(model));
  return {
    title: "BRDF",
    element,
    actions: toggleTest,
    enter() {
      loading ??= Promise.all(FIRST_MODELS.map((model, index) => slots[index].choose(model.name, model.values))).catch(
        complain,
      );
    },
    useModel: (name) => loading.then(() => slots[0].choose(name)),
  };
}
