"""The numbers of the `instance` pass: one for each group, and one for each object outside a group."""

from collections.abc import Sequence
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

    def add(self, instance: Instance) -> None:
        if self.numbered.get(instance.instance) is instance:
            return
        self._last += 1
        self._seen_renumberings = -1
        Instances._renumberings += instance.instance not in (0, self._last)
        for each in (instance, *instance.objects) if isinstance(instance, Group) else (instance,):
            each.__dict__["instance"] = self._last
        self.keep(instance)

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
        present: dict[Instance, None] = {}
        for index, item in enumerate(objects):
            if not isinstance(item, SceneObject):
                raise BurnishError(
                    f"scene.objects[{index}] must be a bn.SceneObject, not {item!r:.60}; "
                    "scene.add(…) takes meshes, models and lamps"
                )
            present[item.group or item] = None
        present.update((group, None) for group in self.groups if not group.objects)  # a model may be only lamps
        known = [each for number, each in self.numbered.items() if each.instance == number and each in present]
        self.numbered, self.groups = {}, {}
        for each in (*known, *present):
            if each.instance and each.instance not in self.numbered:
                self.keep(each)
        for each in present:
            self.add(each)
        self._seen, self._seen_renumberings = list(objects), Instances._renumberings
