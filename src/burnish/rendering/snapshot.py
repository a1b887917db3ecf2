"""A scene at one moment, which later edits leave alone. Frames are drawn from these, so a stream can run ahead."""

import copy
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from operator import attrgetter, is_
from typing import Any, TypeVar

import numpy as np

from burnish.brdf import Model
from burnish.scene import Environment, Ground, Light, Material, Mesh, Scene
from burnish.scene.material import reload_models

_Item = TypeVar("_Item", bound=Hashable)
_TAG = attrgetter("instance", "label")


@dataclass(eq=False)
class Snapshot:
    """The lists have an item for each shown object.

    A part that did not change since the snapshot before is that snapshot's own object, so `is` tells what is new.
    """

    meshes: list[Mesh]
    transforms: list[np.ndarray]
    tags: list[tuple[int, int, int]]  # its values in the `id`, `instance` and `label` passes
    materials: "MaterialSet"
    lights: list[Light]
    environment: Environment | None
    ground: Ground | None
    film: tuple[Any, float, float]  # the background, its blur, and the exposure

    @classmethod
    def of(cls, scene: Scene, shading: Model | None = None, before: "Snapshot | None" = None) -> "Snapshot":
        """`before` itself if nothing has changed. `shading` takes the place of every material's model."""
        before = before or _NOTHING
        objects = scene.checked_objects()
        tags = [(number, *_TAG(item)) for number, item in enumerate(objects, 1) if item.shown]
        shown = objects if len(tags) == len(objects) else [item for item in objects if item.shown]
        film = scene.background, scene.background_blur, scene.exposure
        parts = (
            _kept([item.mesh for item in shown], before.meshes),
            _kept([item.transform for item in shown], before.transforms),
            before.tags if tags == before.tags else tags,
            MaterialSet.of([item.material for item in shown], shading, before.materials),
            before.lights if _are_alike(scene.lights, before.lights) else [copy.copy(each) for each in scene.lights],
            _copied_environment(scene.environment, before.environment),
            _copied_ground(scene.ground if shown else False, before.ground),
            before.film if film == before.film else film,
        )
        return before if before is not _NOTHING and same(parts, list(vars(before).values())) else cls(*parts)


@dataclass(eq=False)
class MaterialSet:
    """Copies of the distinct materials, and each object's index among them."""

    distinct: list[Material]
    index_of: np.ndarray
    shading: Model | None
    values: list[dict[str, Any]]  # of each object. An edit replaces them, so their identity tells a material's state.

    @classmethod
    def of(cls, materials: list[Material], shading: Model | None, before: "MaterialSet") -> "MaterialSet":
        reload_models(materials)
        values = [material.values for material in materials]
        if shading != before.shading:
            copies = {}
        elif same(values, before.values):
            return before
        else:
            copies = dict(zip(map(id, before.values), map(before.distinct.__getitem__, before.index_of), strict=True))
        originals, index_of = distinct(materials)
        made = [copies.get(id(each.values)) or _copied_material(each, shading) for each in originals]
        return cls(made, index_of, shading, values)


def same(a: Sequence[Any], b: Sequence[Any]) -> bool:
    return a is b or (len(a) == len(b) and all(map(is_, a, b)))


def distinct(items: Sequence[_Item]) -> tuple[list[_Item], np.ndarray]:
    """The distinct items, and each item's index among them."""
    indices: dict[_Item, int] = {}
    index_of = [indices.setdefault(item, len(indices)) for item in items]
    return list(indices), np.array(index_of, np.int64)


def _kept(items: list[Any], before: list[Any]) -> list[Any]:
    return before if same(items, before) else items


def _are_alike(lights: list[Any], before: list[Light]) -> bool:
    return all(isinstance(light, Light) for light in lights) and lights == before


def _copied_material(material: Material, shading: Model | None) -> Material:
    return (material.with_model(shading) if shading else material).replace()


def _copied_environment(environment: Environment | None, before: Environment | None) -> Environment | None:
    if environment is None:
        return None
    return (
        before
        if before and same(list(vars(environment).values()), list(vars(before).values()))
        else copy.copy(environment)
    )


def _copied_ground(ground: bool | Ground, before: Ground | None) -> Ground | None:
    if not ground:
        return None
    wanted = ground if isinstance(ground, Ground) else _PLAIN_GROUND
    return before if wanted == before else copy.copy(wanted)


_PLAIN_GROUND = Ground()
_NOTHING = Snapshot([], [], [], MaterialSet([], np.zeros(0, np.int64), None, []), [], None, None, ("", 0, 0))
