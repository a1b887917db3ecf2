"""Count a model's pictures that are empty, nearly all black or burnt out, for its row in the manifest."""

from burnish.dataset.settings import Settings
from burnish.dataset.staging import Shot
from burnish.rendering import Frame
from burnish.rendering.diagnosis import diagnose

_EMPTY = "empty picture"
_FIRST_LOOK = 16  # pixels between samples


class Faults:
    def __init__(self, settings: Settings) -> None:
        self._exposure = settings.look["exposure"]
        self._found: dict[str, dict[int, str]] = {}  # the likely cure, by fault and picture

    def look_at(self, shot: Shot, frame: Frame) -> None:
        cover = frame.depth if shot.scene.background != "transparent" else frame.rgba[..., 3]
        is_empty = not (cover[::_FIRST_LOOK, ::_FIRST_LOOK].any() or cover.any())
        message = diagnose(frame.rgba, shot.scene, self._exposure) or ""
        if is_empty:
            cure = "the cameras may look past the model, or see only the backs or edges of its faces"
            self._found.setdefault(_EMPTY, {})[shot.index] = cure
        elif "burnt out" in message or "black" in message:
            fault = "burnt-out picture" if "burnt out" in message else "black picture"
            self._found.setdefault(fault, {})[shot.index] = message

    def warnings(self, count: int) -> list[str]:
        return [
            f"{fault} in {len(cures)} of {count} views, first in view {min(cures)}: {cures[min(cures)]}"
            for fault, cures in self._found.items()
        ]
