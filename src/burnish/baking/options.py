"""The settings of a bake."""

from dataclasses import dataclass

from burnish.baking.engines import ENGINES
from burnish.errors import BurnishError
from burnish.ibl.lobes import LOBES
from burnish.parameters import Checked, setting

# The highest degree of the harmonics that each quality may use. Only narrow lobes need it all.
BANDS = {"draft": 128, "default": 448, "high": 640}
FORMATS = ("ktx2", "dds", "exr", "hdr", "exr-panorama", "hdr-panorama")


@dataclass(kw_only=True)
class Options(Checked):
    engine: str = setting("choice", "generic", "Whose orientation and roughness mapping to use.", choices=(*ENGINES,))
    size: int = setting("integer", 256, "Texels on a side of the specular cube: a power of two.", 4, 2048)
    levels: int | None = setting("integer", None, "Levels of the specular cube. By default, the engine's.", 2, 12)
    quality: str = setting("choice", "default", "How narrow a lobe is still filtered exactly.", choices=(*BANDS,))
    lobe: str = setting("choice", "ggx", "What the specular cube is filtered with.", choices=(*LOBES,))
    format: str = setting("choice", "ktx2", "A container to write beside KTX2.", choices=FORMATS)
    skybox_size: int | None = setting("integer", None, "Texels on a side of the skybox. By default, size.", 4, 2048)
    multiscatter: bool = setting("bool", False, "Write the BRDF table for multiple scattering.")
    dering: bool = setting("bool", False, "Damp the irradiance coefficients until no direction is negative.")
    extract_sun: bool = setting("bool", False, "Take the sun out of the maps, and give it as a directional light.")
    preview: bool = setting("bool", True, "Write preview.png.")

    def __post_init__(self) -> None:
        for name, size in (("size", self.size), ("skybox_size", self.skybox_size)):
            if size and size.bit_count() != 1:
                raise BurnishError(f"{name} must be a power of two, such as {1 << size.bit_length() - 1}, not {size}")
        if self.levels and self.levels > self.size.bit_length():
            raise BurnishError(
                f"a cube of size {self.size} has at most {self.size.bit_length()} levels, not {self.levels}"
            )

    @property
    def roughness(self) -> list[float]:
        engine = ENGINES[self.engine]
        return engine.roughness(self.levels or max(2, (self.size // engine.smallest_face).bit_length()))
