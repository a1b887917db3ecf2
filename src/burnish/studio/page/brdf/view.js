// The BRDF view: one or two models, with their lobes, plots, lit objects, formulas and verdicts.

import { form } from "../common/controls.js";
import { button, html } from "../common/dom.js";
import { call, latest, listen, status, unlessCutOff } from "../common/link.js";
import { anglesOf, degrees } from "../common/maths.js";
import { Picture } from "../common/picture.js";
import { kept } from "../common/state.js";
import { toward } from "./light.js";
import { Lobes } from "./lobe.js";
import { albedoPlot, polarPlot } from "./plots.js";
import { quiz } from "./quiz.js";
import { Slot } from "./slot.js";
import { draggableSun } from "./sun.js";

const USUAL = { light_azimuth: 135, light_altitude: 45, exposure: 0, shape: "sphere", comparing: false };
const FIRST_MODELS = [
  { name: "kurt", values: { albedo: "#7a3b22", f0: 0.12 } },
  { name: "phong", values: { albedo: "#2a5068" } },
];
const SHAPES = [
  ["sphere", "Sphere"],
  ["torus", "Torus"],
  ["box", "Box"],
];
const SCALES = [
  ["log", "Log"],
  ["linear", "Linear"],
];
const UNLIT = { views: [], values: [], slice: { angles: [], values: [] } };

const card = (look, title, ...children) => html(`section.card.${look}`, {}, html("h2", {}, title), children);
const angle = (name, label, low, high) => ({ name, label, kind: "number", low, high, unit: "°" });

export function brdfView() {
  const state = kept("brdf", { ...USUAL, scale: "log", showsTest: true });
  const slots = FIRST_MODELS.map((first, index) => new Slot(index, first, modelsChanged));
  const inUse = () => slots.slice(0, state.comparing ? 2 : 1);
  const values = () => inUse().map((slot) => slot.values);
  const isReady = () => inUse().every((slot) => slot.isLoaded);
  const light = () => ({ azimuth: state.light_azimuth, altitude: state.light_altitude });
  let loading;
  let revision = 0; // of the models and their values
  const studied = { idle_parameters: "", albedos: "", laws: "" };

  const picture = new Picture("lit_object", () => {
    const [azimuth, altitude] = anglesOf(toward(light())).map(degrees);
    return isReady() && { values: values(), shape: state.shape, azimuth, altitude, exposure: state.exposure };
  });
  const sun = draggableSun(picture, ({ azimuth, altitude }) => {
    Object.assign(state, { light_azimuth: azimuth, light_altitude: altitude });
    controls.refresh();
    redraw();
  });
  const [lobes, polar, albedo] = [new Lobes(), polarPlot(), albedoPlot()];
  const below = html("p.hint.below", { hidden: true }, "The light is below this surface, which reflects none of it.");

  const updateLobes = latest(async () => {
    const asked = light();
    const answer = asked.altitude > 0 ? await call("lobes", { values: values(), ...asked }) : values().map(() => UNLIT);
    below.hidden = asked.altitude > 0;
    for (const plot of [lobes, polar]) plot.present(answer, asked, state.scale);
  });

  /** The integrals wait until the controls are at rest, so that they never hold up a drag. */
  async function study() {
    const asked = revision;
    const studies = [
      { name: "idle_parameters", present: (all) => all.forEach((names, index) => slots[index].dim(names)) },
      { name: "albedos", present: albedo.present, options: { azimuth: state.light_azimuth } },
      { name: "laws", present: (all) => all.forEach((laws, index) => slots[index].judge(laws)) },
    ];
    for (const { name, present, options } of studies) {
      const key = JSON.stringify([asked, options]);
      if (studied[name] === key) continue;
      const answer = await call(name, { values: values(), ...options });
      if (!answer || asked !== revision) return;
      present(answer);
      studied[name] = key;
    }
  }
  picture.onShown(({ pace }) => pace !== "moving" && study().catch(unlessCutOff));

  function redraw() {
    if (!isReady()) return;
    updateLobes();
    picture.redraw();
  }

  function modelsChanged() {
    revision++;
    element.classList.toggle("comparing", state.comparing);
    slots[1].panel.hidden = slots[1].card.hidden = !state.comparing;
    for (const slot of slots) slot.doubt();
    redraw();
  }

  const controls = form(state, (name) => (name === "comparing" ? modelsChanged() : redraw()));
  const { field } = controls;

  /** All that an answer of the self-test may set, in the form that `setUp` takes. */
  const setting = () => ({
    ...Object.fromEntries(Object.keys(USUAL).map((name) => [name, state[name]])),
    models: slots.map((slot) => slot.chosen),
  });

  async function setUp({ models, ...others }) {
    await loading;
    Object.assign(state, USUAL, { comparing: models.length > 1 }, others);
    controls.refresh();
    await Promise.all(models.map((model, index) => slots[index].choose(model.name, model.values ?? {})));
  }

  const test = html("aside.quiz", {}, quiz(setting, setUp));
  const toggleTest = button("Self-test", () => showTest(!state.showsTest), ".quiet");
  function showTest(on) {
    [state.showsTest, test.hidden, toggleTest.ariaPressed] = [on, !on, `${on}`];
    if (on && toggleTest.isConnected) test.scrollIntoView({ block: "nearest" }); // a narrow window has it further down
  }
  showTest(state.showsTest);

  const element = html(
    ".brdf",
    {},
    html(
      "aside.models",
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
        ["In the sun", field({ name: "shape", kind: "segments", choices: SHAPES })],
        html(".stage", { title: "Drag to move the sun" }, picture.element, sun),
      ),
      card("lobe", ["Lobe", field({ name: "scale", kind: "segments", choices: SCALES })], lobes.element, below),
      html(
        ".light",
        {},
        field(angle("light_azimuth", "Light azimuth", -180, 180)),
        field(angle("light_altitude", "Light altitude", -90, 90)),
        field({ name: "exposure", kind: "number", low: -6, high: 6 }),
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

  const load = () => (loading = Promise.all(slots.map((slot) => slot.load())).catch(unlessCutOff));
  listen("model", (model) => slots[model.slot].present(model));
  listen("status", () => loading && status === "joined" && load());
  return {
    title: "BRDF",
    element,
    actions: toggleTest,
    enter: () => loading ?? load(),
    leave: () => picture.stop(),
    useModel: (name) => loading.then(() => slots[0].choose(name)),
  };
}
