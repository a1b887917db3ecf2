"""The BRDF view: one or two shading models, lit, plotted and checked."""

import asyncio
import dataclasses
import re
import tomllib
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, Literal

import numpy as np

from burnish.analysis import Brdf, curves
from burnish.analysis.directions import NORMAL
from burnish.brdf import BUILT_IN, Model, load_model
from burnish.color import LUMINANCE
from burnish.errors import BurnishError
from burnish.files import read_text
from burnish.geometry import transform
from burnish.images import encode_image
from burnish.scene import Box, Camera, DirectionalLight, Material, Mesh, Scene, Sphere, Torus
from burnish.scene.framing import direction_at
from burnish.studio import descriptions
from burnish.studio.cost import CostModel
from burnish.studio.folder import Folder
from burnish.studio.idle_parameters import idle_parameters
from burnish.studio.settings import Request
from burnish.studio.viewport import Viewport
from burnish.studio.watch import stamp_of
from burnish.studio.worker import Worker

Values = list[dict[str, Any]]  # the parameters that are set, for each slot in use

_QUESTIONS = Path(__file__).parent / "questions.toml"
_LOBE_RINGS = 32
_LINES_ROUND_AN_ERROR = 3
_OBJECT_SHARE = 0.8  # of the room that each object has; the rest lets the sun be dragged behind it
_SHAPES: dict[str, tuple[Callable[[], Mesh], tuple[float, float, float]]] = {
    "sphere": (cache(lambda: Sphere(radius=1, segments=96)), (20, 0, 0)),
    "torus": (cache(lambda: Torus(radius=0.7, tube_radius=0.3, segments=96)), (50, 0, 0)),
    "box": (cache(lambda: Box(size=1.15)), (30, 35, 0)),
}


class _Lighting(Request, kw_only=True, frozen=True):
    values: Values
    shape: Literal["sphere", "torus", "box"]
    azimuth: float
    altitude: float


@dataclasses.dataclass(frozen=True)
class _Slot:
    name: str
    model: Model  # the latest that compiled
    shown: str  # the name that it was chosen by
    path: Path | None = None
    stamp: object = None


class BrdfView:
    def __init__(self, folder: Folder, worker: Worker, costs: CostModel) -> None:
        self._folder, self._worker = folder, worker
        self._viewport = Viewport(worker, costs)
        self._slots = [_Slot("lambert", load_model("lambert"), "lambert")] * 2

    def offers(self) -> dict[str, Any]:
        return {"models": BUILT_IN, "questions": tomllib.loads(read_text(_QUESTIONS))["questions"]}

    async def choose_model(self, slot: int, name: str) -> dict[str, Any]:
        """Put a model in slot 0 or 1. A faulty file is watched too, while the model before it stays in force."""
        path = None if name in BUILT_IN else self._folder.path(name)
        chosen, fault = (
            dataclasses.replace(self._slots[slot], name=name, path=path, stamp=path and stamp_of(path)),
            None,
        )
        try:
            model = await asyncio.to_thread(load_model, path or name)
            await self._worker.run(partial(Brdf(model).terms, NORMAL, NORMAL))  # compiles it
            chosen = dataclasses.replace(chosen, model=model, shown=name)
        except BurnishError as error:
            fault = _fault(error, name, path)
        self._slots[slot] = chosen
        names = {"slot": slot, "name": name, "shown": chosen.shown, "fault": fault}
        return names | await asyncio.to_thread(_described, chosen.model)

    async def reload_saved(self) -> list[dict[str, Any]]:
        news = []
        for index, slot in enumerate(self._slots):
            if slot.path and stamp_of(slot.path) != slot.stamp:
                with suppress(BurnishError):  # it has become a link that leads out of the folder
                    news.append(await self.choose_model(index, slot.name))
        return news

    async def lit_object(self, **options: Any) -> dict[str, Any]:
        """Each model on its own object, side by side. `radius` is an object's, in heights of the picture."""
        asked = _Lighting.of(options)
        brdfs, (width, height), (mesh, tilt) = self._brdfs(asked.values), asked.size, _SHAPES[asked.shape]
        room = width / len(brdfs)
        pixels_a_unit = _OBJECT_SHARE * min(room, height) / 2
        scene = Scene(lights=[DirectionalLight(direction=-direction_at(asked.azimuth, asked.altitude))])
        for index, brdf in enumerate(brdfs):
            across = ((index + 0.5) * room - width / 2) / pixels_a_unit
            scene.add(mesh(), Material(brdf.model, **brdf.values), transform(translate=(across, 0, 0), rotate=tilt))
        camera = Camera.orthographic((0, 0, 4), height=height / pixels_a_unit)
        # No tone curve, so that a highlight's brightness can be compared by eye.
        look = {"exposure": asked.exposure, "tonemap": "none", "shadows": False}
        pixels = await self._viewport.draw(scene, camera, asked.size, "rgba", asked.pace, **look)
        return {"radius": pixels_a_unit / height, "file": await asyncio.to_thread(encode_image, pixels, ".png")}

    async def lobes(self, values: Values, azimuth: float, altitude: float) -> list[dict[str, Any]]:
        def lobe(brdf: Brdf) -> dict[str, Any]:
            grid = _grid(*curves.lobe(brdf, 90 - altitude, azimuth, _LOBE_RINGS))
            if brdf.transmits:
                grid["far"] = _grid(*curves.far_lobe(brdf, 90 - altitude, azimuth, _LOBE_RINGS))
            return grid | {"slice": _curve(*curves.incidence_slice(brdf, 90 - altitude, azimuth, 180))}

        return await self._for_each(values, lobe)

    async def albedos(self, values: Values, azimuth: float) -> list[dict[str, Any]]:
        def albedo(brdf: Brdf) -> dict[str, Any]:
            angles, colors = curves.albedo_curve(brdf, azimuth, 16)
            return _curve(angles, colors) | {"channels": colors.T.round(5).tolist()}

        return await self._for_each(values, albedo)

    async def idle_parameters(self, values: Values) -> list[list[str]]:
        return await self._for_each(values, idle_parameters)

    async def laws(self, values: Values) -> list[dict[str, Any]]:
        return await self._for_each(values, _verdicts)

    def close(self) -> None:
        self._viewport.close()

    async def _for_each(self, values: Values, study: Callable[[Brdf], Any]) -> list[Any]:
        return [await self._worker.run(partial(study, brdf)) for brdf in self._brdfs(values)]

    def _brdfs(self, values: Values) -> list[Brdf]:
        """The page may not have heard yet that a reloaded file has lost a parameter."""
        return [
            Brdf(slot.model, **{name: value for name, value in given.items() if name in slot.model.parameters})
            for slot, given in zip(self._slots, values, strict=False)
        ]


def _luminances(colors: np.ndarray) -> Any:
    return (colors @ LUMINANCE).round(5).tolist()


def _grid(views: np.ndarray, colors: np.ndarray) -> dict[str, Any]:
    return {"views": views.round(4).tolist(), "values": _luminances(colors)}


def _curve(angles: np.ndarray, colors: np.ndarray) -> dict[str, Any]:
    return {"angles": angles.round(3).tolist(), "values": _luminances(colors)}


def _verdicts(brdf: Brdf) -> dict[str, Any]:
    return {law: verdict.as_json() for law, verdict in brdf.check(sweep=False).items()}


def _described(model: Model) -> dict[str, Any]:
    from burnish.studio.formulas import typeset  # matplotlib is slow to import, and the other views do without it

    return {
        "description": model.description,
        "formulas": [typeset(formula) for formula in model.formulas],
        "parameters": [descriptions.parameter(parameter) for parameter in model.parameters.values()],
    }


def _fault(error: BurnishError, name: str, path: Path | None) -> dict[str, Any]:
    """An error's message, with the numbered lines round its place in the file if it has one."""
    message = str(error).replace(str(path), name) if path else str(error)
    place = re.match(rf"{re.escape(name)}:(\d+): (.*)", message)
    if path and place:
        with suppress(BurnishError):
            line, numbered = int(place[1]), enumerate(read_text(path).split("\n"), 1)
            near = [(number, text[:300]) for number, text in numbered if abs(number - line) <= _LINES_ROUND_AN_ERROR]
            return {"message": place[2], "line": line, "source": near}
    return {"message": message}
