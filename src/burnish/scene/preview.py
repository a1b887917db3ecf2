"""A scene as a notebook shows it."""

from importlib import import_module
from typing import Any

_SIZE = 384


def scene_preview(scene: Any) -> bytes | None:
    """A PNG from the default camera, or None if there is nothing to frame."""
    if not any(item.shown for item in scene.checked_objects()):
        return None
    # Scenes are plain data, under the renderer. It is looked up only here, so that they never load it or a device.
    return import_module("burnish").render(scene, size=_SIZE)._repr_png_()
