"""The shader parts and the uniform of views, by whether their lens distorts."""

import numpy as np

from burnish.rendering.lens import LENS, lens_parts, pack_lenses
from burnish.rendering.views import Views
from burnish.wgsl import Parts, Struct

# The lens takes shaded pixels of the tile. A point at the distance `nearest` gets the greatest depth key.
_VIEW_LENS = Struct("ViewLens", lens=LENS, clip_from_pixel="mat3x3f", lens_sample="vec2f", nearest="f32")
_NEAREST = 1e-6  # of the distance to the farthest point


def beam_parts(is_distorted: bool) -> Parts:
    """Fills the slots of beam.wgsl."""
    if not is_distorted:
        return ("rendering/raster/lenses/pinhole.wgsl",)
    return *lens_parts(may_distort=True), _VIEW_LENS.wgsl, "rendering/raster/lenses/distorted.wgsl"


def view_lenses(views: Views, hull: np.ndarray, origin: np.ndarray) -> np.ndarray:
    lenses = np.concatenate([pack_lenses([t.camera], t.size, origin) for t in views.tiles], dtype=LENS.dtype)
    lenses["image_x"], lenses["image_y"], _ = np.linalg.inv(views.k).swapaxes(0, 1)
    farthest = np.linalg.norm(hull - lenses["eye"][:, None], axis=2).max(1, initial=1e-20)
    return _VIEW_LENS.pack(
        views.count,
        lens=lenses,
        clip_from_pixel=views.clip_from_pixel,
        lens_sample=[tile.lens_sample for tile in views.tiles],
        nearest=_NEAREST * farthest,
    )
