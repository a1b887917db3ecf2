"""What was changed by hand in the Scene view: objects' materials, and whether they are hidden."""

import dataclasses
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import msgspec

from burnish.errors import BurnishError
from burnish.scene import Material, Scene
from burnish.scene.material import settings_for
from burnish.scene.presets import preset as preset_material


class Override(msgspec.Struct, frozen=True, eq=False):
    """The changes to one object: perhaps a preset in place of its material, then some settings.

    It names its object, so that it finds it again in a file that was reloaded or a patch that was edited.
    """

    name: str
    nth: int  # among the objects of that name
    preset: str | None = None
    values: dict[str, Any] = {}
    hidden: bool = False

    @property
    def changes_material(self) -> bool:
        return bool(self.preset or self.values)

    def on(self, material: Material) -> Material:
        base = preset_material(self.preset) if self.preset else material
        if not self.values.keys() <= settings_for(base.model).keys():  # a map's value would be a path
            raise BurnishError(f"a {base.model.name} material has no sliders for {', '.join(self.values)}")
        return base.replace(**self.values)


IndexedOverrides = tuple[tuple[int, Override], ...]  # each with its object's index


def names_of(scene: Scene) -> Iterator[tuple[str, int]]:
    """The `name` and `nth` of each object."""
    seen = Counter[str]()
    for item in scene.objects:
        yield item.name, seen[item.name]
        seen[item.name] += 1


def matching(overrides: list[Override], scene: Scene) -> IndexedOverrides:
    """Those that suit an object of the scene. The others wait, as Undo may bring their objects back."""
    by_name, found = {(each.name, each.nth): each for each in overrides}, []
    for index, name in enumerate(names_of(scene) if overrides else ()):
        if name in by_name:
            with suppress(BurnishError):
                by_name[name].on(scene.objects[index].material)
                found.append((index, by_name[name]))
    return tuple(found)


def with_overrides(scene: Scene, overrides: IndexedOverrides) -> Scene:
    if not overrides:
        return scene
    objects = list(scene.objects)
    for index, override in overrides:
        if index >= len(objects):  # a patch may have fewer objects at another time
            break
        objects[index] = item = objects[index].alone()
        item.material, item.visible = override.on(item.material), item.visible and not override.hidden
    return dataclasses.replace(scene, objects=objects)
