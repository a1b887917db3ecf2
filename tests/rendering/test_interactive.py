"""A viewer's renderer: tiles that join without a seam, and previews that keep their shadows without baking."""

import dataclasses

import numpy as np
import pytest

import burnish as bn
from burnish.rendering.interactive import InteractiveRenderer
from burnish.rendering.raster.probes import Probes

CAMERA = bn.Camera.look_at((0, 3, 2), (0, 0, 0), fov=50)


def ball_over_ground():
    scene = bn.Scene(environment=bn.Environment.load("white"), ground=bn.Ground(height=0))
    scene.add(bn.Sphere(segments=16), bn.PbrMaterial(base_color="#ff0000", roughness=0.6), (0, 0.5, 0))
    return scene


def test_tiles_join_into_the_whole_picture():
    """The ground's shadow fades at the picture's edges, and must not at a tile's."""
    renderer, scene, sides = InteractiveRenderer(), ball_over_ground(), iter([13, 30, 9, 9, 9])
    whole = renderer.render(scene, CAMERA, size=(61, 47)).rgba
    counts, frames = zip(*renderer.render_tiles(scene, CAMERA, sides.__next__, size=(61, 47)), strict=True)
    assert sum(counts) == 61 * 47 and len(counts) > 5
    assert ((whole[..., 3] > 10) & (whole[..., 3] < 200)).mean() > 0.05
    assert np.abs(frames[-1].rgba.astype(int) - whole).max() <= 2


def test_a_preview_keeps_the_last_bake_until_something_moves(monkeypatch):
    renderer, scene = InteractiveRenderer(), ball_over_ground()
    baked = renderer.render(scene, CAMERA, size=48).rgba
    monkeypatch.setattr(Probes, "current", lambda *_: pytest.fail("a preview must not bake"))
    ball = scene.objects[0].alone()
    ball.material = ball.material.replace(base_color="#0000ff")
    edited = dataclasses.replace(scene, objects=[ball])
    blue = renderer.render_preview(edited, CAMERA, size=48).rgba
    assert baked[20, 24, :3].argmax() == 0 and blue[20, 24, :3].argmax() == 2
    assert np.array_equal(blue[..., 3], baked[..., 3])

    ball.transform = (0, 9, 0)
    assert not renderer.render_preview(edited, CAMERA, size=48).rgba[..., 3].any()  # no shadow is left behind
