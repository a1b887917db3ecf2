"""A bake's maps as the bytes of its files."""

from concurrent.futures import Executor
from functools import cache

import numpy as np

from burnish.baking.engines import ENGINES
from burnish.baking.maps import Maps
from burnish.baking.options import Options
from burnish.baking.table import brdf_table
from burnish.ibl.harmonics import deringed
from burnish.images import encode_image
from burnish.images.cubes import encode_dds, encode_ktx1, encode_ktx2
from burnish.images.halves import LARGEST_HALF, rgba_halves
from burnish.images.sphere import FACES, cube_mean, panorama_from_cube, resize_panorama


def cube_files(maps: Maps, options: Options, pool: Executor) -> dict[str, bytes]:
    faces, rest = pool.map(rgba_halves, maps.specular[0]), pool.map(rgba_halves, maps.specular[1:])
    specular = [np.stack(list(faces)), *rest]
    skybox = specular[0] if maps.skybox is maps.specular[0] else rgba_halves(maps.skybox)
    halves = {"specular": specular, "diffuse": [rgba_halves(maps.diffuse)], "skybox": [skybox]}
    files = {f"{name}.ktx2": encode_ktx2(levels) for name, levels in halves.items()}
    if options.engine == "filament":  # it clamps its harmonics at zero, so they are always de-rung, as cmgen's are
        harmonics = "".join("{:g} {:g} {:g}\n".format(*rgb) for rgb in deringed(maps.irradiance)).encode()
        files["ibl.ktx"] = encode_ktx1(halves["specular"], {"sh": harmonics})
        files["skybox.ktx"] = encode_ktx1(halves["skybox"], {})
    if options.format == "dds":
        files |= {f"{name}.dds": encode_dds(levels) for name, levels in halves.items()}
    elif options.format != "ktx2":
        named = {f"specular_{level}": cube for level, cube in enumerate(maps.specular)}
        for name, cube in (named | {"diffuse": maps.diffuse, "skybox": maps.skybox}).items():
            files |= _image_files(name, cube, options.format, ENGINES[options.engine].cube_from_world)
    return files


def _image_files(name: str, cube: np.ndarray, format: str, cube_from_world: np.ndarray) -> dict[str, bytes]:
    suffix, _, panorama = format.partition("-")
    if not panorama:
        return {f"{name}_{face}.{suffix}": encode_image(cube[index], suffix) for index, face in enumerate(FACES)}
    rows = max(2 * cube.shape[1], 32)
    # Twice as fine and then reduced, so that a sun one texel wide keeps its energy.
    fine = panorama_from_cube(cube, min(2 * rows, 4096), cube_from_world)
    return {f"{name}.{suffix}": encode_image(resize_panorama(fine, rows), suffix)}


def overflows(maps: Maps) -> list[str]:
    """A message for each cube that half floats cannot hold."""
    cubes = {f"specular level {level}": cube for level, cube in enumerate(maps.specular)}
    messages = []
    for name, cube in (cubes | {"the diffuse cube": maps.diffuse, "the skybox": maps.skybox}).items():
        if (peak := float(cube.max())) > LARGEST_HALF:
            lost = 1 - cube_mean(np.minimum(cube, LARGEST_HALF)).sum() / cube_mean(cube).sum()
            scale = 2 ** np.ceil(np.log2(peak / LARGEST_HALF))
            messages.append(
                f"{name} peaks at {peak:.3g}, over the largest half float ({LARGEST_HALF}), so clipping loses "
                f"{lost:.1%} of its energy. Use --extract-sun; or --intensity {1 / scale:g}, and multiply by "
                f"{scale:g} in the engine; or --format exr"
            )
    return messages


@cache
def table_files(multiscatter: bool, sheen: bool) -> dict[str, bytes]:
    table = brdf_table(multiscatter, sheen)
    as_integers = np.rint(np.clip(table, 0, 1) * 65535).astype(np.uint16)
    return {"brdf.exr": encode_image(table, ".exr"), "brdf.png": encode_image(as_integers, ".png")}
