"""The numbers of the `instance` pass: one for each group, and one for each object outside a group."""

from collections.abc import Sequence
from itertools import repeat
from typing import Any, ClassVar

from burnish.errors import BurnishError
from burnish.scene.group import Group
from burnish.scene.objects import SceneObject

Instance = SceneObject | Group


class Instances:
    """One scene's instances by number. A number is never given twice, so it names one thing through a whole video."""

    # An object may be in two scenes. When one of them gives it a new number, the other must look at its own again.
    _renumberings: ClassVar[int] = 0

    def __init__(self) -> None:
        self.numbered: dict[int, Instance] = {}
        self.groups: dict[Group, None] = {}
        self._last = 0
        self._seen: list[SceneObject] = []
        self._seen_renumberings = -1

    @classmethod
    def of(cls, objects: list[SceneObject]) -> "Instances":
        """Numbered from 1, whatever numbers they had."""
        instances = cls()
        for each in _instances_of(objects):
            instances.add(each)
        return instances

    def add(self, instance: Instance) -> None:
        if (before := instance.instance) and self.numbered.get(before) is instance:
            return
        number = self._last = self._last + 1
        self._seen_renumberings = -1
        if before and before != number:
            Instances._renumberings += 1
        self.numbered[number], instance.__dict__["instance"] = instance, number
        if isinstance(instance, Group):
            self.groups[instance] = None
            for item in instance.objects:
                item.__dict__["instance"] = number

    def keep(self, instance: Instance) -> None:
        self.numbered[instance.instance] = instance
        self._last = max(self._last, instance.instance)
        if isinstance(instance, Group):
            self.groups[instance] = None

    def drop(self, group: Group) -> None:
        del self.numbered[group.instance], self.groups[group]

    def follow(self, objects: Sequence[Any]) -> None:
        """Catch up with edits made straight to a scene's list. What comes with a free number keeps it."""
        try:
            if objects == self._seen and self._seen_renumberings == Instances._renumberings:
                return
        except ValueError:  # an array in the list, which is named below
            pass
        if not all(map(isinstance, objects, repeat(SceneObject))):
            index, item = next(each for each in enumerate(objects) if not isinstance(each[1], SceneObject))
            raise BurnishError(
                f"scene.objects[{index}] must be a bn.SceneObject, not {item!r:.60}; "
                "scene.add(…) takes meshes, models and lamps"
            )
        present = dict.fromkeys(_instances_of(objects))
        present.update((group, None) for group in self.groups if not group.objects)  # a model may be only lamps
        known = [each for number, each in self.numbered.items() if each.instance == number and each in present]
        self.numbered = {}
        numbered = self.numbered
        for each in known if len(known) == len(present) else (*known, *present):
            numbered.setdefault(each.instance, each)
        numbered.pop(0, None)
        self.groups = {each: None for each in numbered.values() if isinstance(each, Group)}
        self._last = max(self._last, max(numbered, default=0))
        for each in present if len(numbered) < len(present) else ():
            self.add(each)
        self._seen, self._seen_renumberings = list(objects), Instances._renumberings


def _instances_of(objects: Sequence[SceneObject]) -> list[Instance]:
    return [item._group() or item if item._group else item for item in objects]
