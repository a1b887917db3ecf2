"""A model file that is open, with the choices that it was read with."""

from pathlib import Path
from typing import Any, Literal

import msgspec

from burnish.errors import BurnishError
from burnish.formats import read_model
from burnish.scene import Environment, Scene
from burnish.studio.watch import Watch


class Choices(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """Those options of `bn.load` that need the file read again."""

    scene: int | None = None
    variant: int | None = None
    up: Literal["y", "z"] = "y"


class ModelFile:
    """`scene` is the latest that could be read, and `error` says why the file as it stands cannot."""

    def __init__(self, path: Path, choices: Choices, root: Path) -> None:
        self.path, self.folder, self.root, self.choices = path, path.parent, root, choices
        self.scene = Scene()
        self.offers: dict[str, list[str]] = {"scenes": [], "variants": []}
        self.error: BurnishError | None = None
        self.reread()

    @property
    def options(self) -> dict[str, Any]:
        """The choices, as keywords of `bn.load`."""
        return msgspec.to_builtins(self.choices)

    def reread(self) -> None:
        self.watch = Watch()
        try:
            with self.watch.reading(self.path):
                contents = read_model(self.path, root=self.root, **self.options)
        except BurnishError as error:
            self.error = error
            return
        contents.scene.environment = Environment.load("studio")  # as `burnish render` lights it
        self.scene, self.error = contents.scene, None
        self.offers = {"scenes": contents.scenes, "variants": contents.variants}
