"""How a batch's passes lie in one buffer: for each pass in turn, every tile's pixels. output.wgsl writes it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from burnish.rendering.options import LIGHT_PARTS, PASSES
from burnish.wgsl import Parts, constants

_NOT_WANTED = 0xFFFF


@dataclass(frozen=True)
class OutputLayout:
    passes: tuple[str, ...]

    @cached_property
    def places(self) -> dict[str, int]:
        """For each pass, the words of each pixel that come before it."""
        words = [PASSES[name].words for name in self.passes]
        return {name: sum(words[:index]) for index, name in enumerate(self.passes)}

    @cached_property
    def words(self) -> int:
        return sum(PASSES[name].words for name in self.passes)

    @cached_property
    def is_lit(self) -> bool:
        return any(PASSES[name].is_light for name in self.passes)

    @cached_property
    def has_light_parts(self) -> bool:
        return any(name in LIGHT_PARTS for name in self.passes)

    @property
    def parts(self) -> Parts:
        places = {f"PLACE_{name.upper()}": self.places.get(name, _NOT_WANTED) for name in PASSES}
        return constants(NOT_WANTED=_NOT_WANTED, **places), "rendering/film/output.wgsl"


@dataclass(frozen=True)
class Output:
    """What an integrator's commands will leave on the device. It is valid until that integrator's next batch."""

    buffer: Any
    layout: OutputLayout
    shape: tuple[int, int, int]  # tiles, height and width

    @property
    def nbytes(self) -> int:
        return 4 * self.layout.words * self.shape[0] * self.shape[1] * self.shape[2]
