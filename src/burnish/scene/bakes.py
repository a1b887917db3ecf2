"""A bake's ibl.json, and reading the folder back as an environment."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import msgspec
import numpy as np

from burnish.errors import BurnishError
from burnish.files import read_bytes, read_text
from burnish.images.cubes import decode_ktx2
from burnish.images.sphere import panorama_directions, panorama_from_cube, panorama_solid_angles
from burnish.scene.arrays import finite_array, frozen

MANIFEST = "ibl.json"
VERSION = 1

Triple = tuple[float, float, float]
NineTriples = Annotated[list[Triple], msgspec.Meta(min_length=9, max_length=9)]


class Sun(msgspec.Struct):
    direction: Triple  # toward it
    irradiance: Triple  # on a surface that faces it
    radius: Annotated[float, msgspec.Meta(gt=0, le=90)]  # degrees


class Axes(msgspec.Struct):
    world: str
    faces: list[str]
    cube_from_world: tuple[Triple, Triple, Triple]
    world_from_panorama: tuple[Triple, Triple, Triple]


class Manifest(msgspec.Struct, omit_defaults=True):
    """docs/baking.md describes the fields."""

    version: int
    engine: str
    lobe: str
    size: int
    roughness: list[float]
    axes: Axes
    sh_basis: list[str]
    sh: NineTriples
    irradiance: NineTriples
    deringed: bool
    sun: Sun | None
    brdf: dict[str, str]
    warnings: list[str]
    files: list[str]
    shininess: list[float] | None = None


class _Versioned(msgspec.Struct):
    version: int


@dataclass(frozen=True, eq=False)
class Prefiltered:
    """A bake's GGX cubes, diffuse light and sun."""

    levels: list[np.ndarray]
    roughness: list[float]
    cube_from_world: np.ndarray
    diffuse: np.ndarray
    sun: Sun | None


def listed_files(folder: Path) -> set[str]:
    """The names of what a bake wrote in `folder`. None of them counts as read by this."""
    path = folder / MANIFEST
    try:
        return {MANIFEST, *_parsed(path.read_text(encoding="utf-8-sig"), path).files}
    except (OSError, UnicodeDecodeError, BurnishError):
        return set()


def read_manifest(folder: Path) -> Manifest:
    return _parsed(read_text(folder / MANIFEST), folder / MANIFEST)


def _parsed(text: str, path: Path) -> Manifest:
    try:
        if (version := msgspec.json.decode(text, type=_Versioned).version) > VERSION:
            raise BurnishError(f"{path} has version {version}, and this Burnish reads up to {VERSION}; upgrade it")
        return msgspec.json.decode(text, type=Manifest)
    except msgspec.DecodeError as error:
        raise BurnishError(f"{path} is cut short or damaged ({error})") from None


def read_bake(folder: Path) -> tuple[np.ndarray, Prefiltered | None]:
    """The whole panorama, and the filtered maps if they are of the lobe that Burnish lights with."""
    manifest = read_manifest(folder)
    skybox, levels = _read_cube(folder / "skybox.ktx2")[0], _read_cube(folder / "specular.ktx2")
    if len(levels) != len(manifest.roughness):
        raise BurnishError(f"{folder}: specular.ktx2 has {len(levels)} levels and {MANIFEST} {len(manifest.roughness)}")
    if manifest.roughness[-1] == 1:  # GGX is then the cosine lobe, of which the diffuse cube is a finer copy
        levels[-1] = _read_cube(folder / "diffuse.ktx2")[0]
    cube_from_world = np.array(manifest.axes.cube_from_world)
    lengths = np.linalg.norm([*cube_from_world, *([manifest.sun.direction] if manifest.sun else [])], axis=1)
    if not np.allclose(lengths, 1, atol=1e-3) or abs(np.linalg.det(cube_from_world)) < 0.5:
        raise BurnishError(f"{folder / MANIFEST}: the axes and the sun's direction must be unit vectors")
    pixels = panorama_from_cube(skybox, max(2 * skybox.shape[1], 256), cube_from_world)
    if manifest.sun:
        _paint(pixels, manifest.sun)
    maps = Prefiltered(levels, manifest.roughness, cube_from_world, np.array(manifest.irradiance), manifest.sun)
    return frozen(np.maximum(pixels, 0)), maps if manifest.lobe == "ggx" else None


def _read_cube(path: Path) -> list[np.ndarray]:
    levels = decode_ktx2(read_bytes(path), str(path))
    return [finite_array(str(path), level[..., :3], (6, None, None, 3), dtype=np.float32) for level in levels]


def _paint(pixels: np.ndarray, sun: Sun) -> None:
    distance = np.linalg.norm(panorama_directions(*pixels.shape[:2]) - np.array(sun.direction, np.float32), axis=-1)
    disc = distance <= max(np.radians(sun.radius), distance.min())
    pixels[disc] += np.array(sun.irradiance) / (disc.sum(1) @ panorama_solid_angles(*disc.shape))
