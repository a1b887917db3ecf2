"""How maps are filtered as they recede."""

import numpy as np
import pytest
from simple_scenes import quad, radiance, scene_of, unlit

import burnish as bn

NOISE = np.random.default_rng(0).random((256, 256, 1)).astype(np.float32)


@pytest.mark.parametrize("quality", ["default", "high"])
def test_nothing_pops_in_a_slow_zoom(quality):
    # Turned, so that the texels' grid does not beat with the pixels'.
    scene = scene_of((quad(), unlit(base_color_map=NOISE), bn.transform(rotate=(0, 0, 25))))
    cameras = [bn.Camera.orthographic((0, 0, 5), (0, 0, 0), height=height) for height in np.geomspace(0.35, 1.45, 120)]
    with bn.Renderer() as renderer:
        frames = renderer.render_views(scene, cameras, size=32, passes=["radiance"], quality=quality)
        contrasts = np.array([frame.radiance[..., 0].std() for frame in frames])
    # A step from one level to the next would halve the contrast at once.
    assert np.abs(np.diff(np.log(contrasts))).max() < 0.15


def test_stripes_stay_sharp_along_a_slanting_floor():
    stripes = np.tile(np.repeat([0.0, 1.0], 16), (256, 8))[..., None].astype(np.float32)
    scene = scene_of((quad(), unlit(base_color_map=stripes), bn.transform(rotate=(-87, 0, 0))))
    row = radiance(scene, size=64, quality="high")[32, :, 0]
    assert row.max() > 0.95 and row.min() < 0.05
