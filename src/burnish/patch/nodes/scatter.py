"""The node that scatters models on a surface."""

import numpy as np

from burnish.geometry.transforms import compose
from burnish.patch.context import Context
from burnish.patch.errors import PatchError, at
from burnish.patch.nodes.objects import MATERIAL, MESH, NAME, OBJECT_PINS, dressed, object_rows
from burnish.patch.pins import SEED, Pin
from burnish.patch.registry import register
from burnish.patch.scattering import Stance, Surface, scattered, stances
from burnish.patch.spreads import Inputs, Spread, run_count
from burnish.scene import Mesh, Scene
from burnish.scene.arrays import frozen

MOST_SCATTERED = 100_000

_THING_PINS = (
    Pin.of(MESH, required=True, help="The shapes or models."),
    MATERIAL,
    Pin("transform", "transform", help="Sizes or turns each before it is placed."),
    OBJECT_PINS[-1],
    NAME,
)
_SURFACE = Pin("surface", "object", help="They rest on its largest level area.", required=True, gathers=True)
_SETTINGS = (
    Pin("count", "integer", None, "How many, going round the models again; by default one of each.", 0, MOST_SCATTERED),
    Pin(
        "turn",
        "choice",
        "upright",
        "`upright` turns each about Y at random, and `tumbled` also lays it on any side that it can rest on.",
        choices=("upright", "tumbled", "none"),
    ),
    Pin("gap", "number", 0.0, "The least distance between the circles round any two.", 0),
    SEED,
)


def _prepared(thing: Mesh | Scene, transform: np.ndarray) -> tuple[Scene, list[Stance]]:
    """`transform` goes inside the model, so that the group's own is a pose with no scale."""
    model = Scene()
    model.add(thing, None, transform)
    return model, stances(model)


def _scatter(inputs: Inputs, context: Context) -> Spread:
    if not all(inputs.values()):
        return []
    for pin in _SETTINGS:
        if len(inputs.get(pin.name, ())) > 1:
            raise PatchError(f"takes one value, but this spread has {len(inputs[pin.name]):,}", pin=pin.name)
    count, turn, gap, seed = (inputs.get(pin.name, [pin.default])[0] for pin in _SETTINGS)
    things = {pin.name: inputs[pin.name] for pin in _THING_PINS if pin.name in inputs}
    count = run_count(things) if count is None else count
    if count > MOST_SCATTERED:
        raise PatchError(f"{count:,} things are past the limit of {MOST_SCATTERED:,} for one Scatter", pin="mesh")
    rows = object_rows(things, context, count)
    with at(pin="surface"):
        shapes = tuple((item.mesh, item.transform.tobytes()) for item in inputs["surface"])
        surface = context.kept(shapes, Surface, inputs["surface"])
    models = [context.kept((thing, matrix.tobytes()), _prepared, thing, matrix) for thing, _, matrix, *_ in rows]

    random = np.random.default_rng(seed)
    sides, angles = random.random((2, count))
    chosen = [
        options[int(side * len(options)) if turn == "tumbled" else 0]
        for (_, options), side in zip(models, sides.tolist(), strict=True)
    ]
    translations, rotations = np.full((count, 3), surface.height), np.zeros((count, 3))
    translations[:, ::2] = scattered(surface, [stance.radius for stance in chosen], gap, random)
    rotations[:, 1] = 0 if turn == "none" else 360 * angles
    poses = frozen(compose(translations, rotations) @ np.reshape([stance.matrix for stance in chosen], (-1, 4, 4)))

    placed: Spread = []
    for (model, _), pose, (_, material, _, label, name) in zip(models, poses, rows, strict=True):
        placed += dressed(context.group(model, pose, name, label), material)
    return placed


register(
    "Scatter",
    "Scene",
    "Models at random places on a surface, with no overlap. Each is one instance.",
    [*_THING_PINS, _SURFACE, *_SETTINGS],
    "object",
    _scatter,
)
