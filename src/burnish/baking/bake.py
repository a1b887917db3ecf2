"""`bake`: from an environment to a folder."""

import warnings
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from burnish.baking import table
from burnish.baking.containers import cube_files, overflows, table_files
from burnish.baking.engines import ENGINES
from burnish.baking.maps import Maps, filter_maps
from burnish.baking.options import Options
from burnish.baking.preview import preview
from burnish.errors import BurnishError, BurnishWarning, unknown
from burnish.files import PathLike, replacing
from burnish.ibl.blas import one_blas_thread
from burnish.ibl.harmonics import POLYNOMIALS
from burnish.ibl.lobes import shininess_from_alpha
from burnish.images import encode_image
from burnish.images.sphere import FACES
from burnish.overwriting import check_chosen, place_of, read_as
from burnish.parameters import parameters_of
from burnish.scene import Environment
from burnish.scene.bakes import MANIFEST, VERSION, Axes, Manifest, Sun, listed_files

_THREADS = 8  # NumPy frees the GIL. Two of them may be waiting for the others, in `sharp_cube` or `cube_files`.


def bake(environment: Environment | PathLike, folder: PathLike, **options: Any) -> dict[str, Any]:
    """Write the cubes, BRDF table, preview and ibl.json of an environment to `folder`, and return that JSON.

    Options (see docs/baking.md): engine, size, levels, quality, lobe, format, skybox_size, multiscatter, dering,
    extract_sun, preview. A bake that fails leaves the earlier one as it was.
    """
    for name in options.keys() - parameters_of(Options):
        raise unknown("bake option", name, parameters_of(Options))
    settings = Options(**options)
    environment = environment if isinstance(environment, Environment) else Environment.load(environment)
    with one_blas_thread(), ThreadPoolExecutor(_THREADS) as pool:
        tables = pool.submit(table_files, settings.multiscatter, settings.lobe == "charlie")
        maps = filter_maps(environment, settings, pool)
        if not np.isfinite(maps.sh).all():
            raise BurnishError("the environment is too bright to sum in 32-bit floats; lower its intensity")
        cubes, clipped = pool.submit(cube_files, maps, settings, pool), pool.submit(overflows, maps)
        files = dict(tables.result())
        if settings.preview:
            files["preview.png"] = encode_image(preview(maps, settings, pool), ".png")
        files |= cubes.result()
    manifest = _manifest(maps, settings, sorted(files), clipped.result())
    for message in manifest.warnings:
        warnings.warn(message, BurnishWarning, stacklevel=2)
    text = msgspec.json.format(msgspec.json.encode(manifest)) + b"\n"
    _publish(place_of(Path(folder, MANIFEST)).parent, {MANIFEST: text, **files})
    return msgspec.json.decode(text)


def _manifest(maps: Maps, options: Options, files: list[str], clipped: list[str]) -> Manifest:
    sun = None
    if found := maps.sun:
        sun = Sun(found.direction.tolist(), found.irradiance.tolist(), float(np.degrees(found.radius)))
    no_sun = ["no sun was found, so nothing was taken out of the maps"] if options.extract_sun and not sun else []
    blinn_per_exponent = {"blinn": 1, "phong": 4}.get(options.lobe)
    exponents = [shininess_from_alpha(roughness**2) for roughness in options.roughness]
    return Manifest(
        version=VERSION,
        engine=options.engine,
        lobe=options.lobe,
        size=options.size,
        roughness=options.roughness,
        axes=Axes(
            world="right-handed, +Y up",
            faces=list(FACES),
            cube_from_world=ENGINES[options.engine].cube_from_world.tolist(),
            world_from_panorama=(maps.world_from_panorama.round(12) + 0.0).tolist(),
        ),
        sh_basis=list(POLYNOMIALS),
        sh=maps.sh.tolist(),
        irradiance=maps.irradiance.tolist(),
        deringed=options.dering,
        sun=sun,
        brdf=table.describe(options.multiscatter),
        warnings=no_sun + clipped,
        files=files,
        shininess=[exponent / blinn_per_exponent for exponent in exponents] if blinn_per_exponent else None,
    )


def _publish(folder: Path, files: dict[str, bytes]) -> None:
    """Write every file beside its place before any is replaced, then drop what only the earlier bake had."""
    earlier = listed_files(folder)
    for name in files:
        if (folder / name).is_dir():
            raise BurnishError(f"cannot write {folder / name}: it is a folder")
        check_chosen(folder / name, is_listed=name in earlier)
    with ExitStack() as pending:  # it unwinds backward, so the manifest goes in last
        for name, data in files.items():
            pending.enter_context(replacing(folder / name)).write_bytes(data)
    for path in folder.iterdir():
        if path.name in earlier and path.name not in files and path.is_file() and not read_as(path):
            path.unlink()
