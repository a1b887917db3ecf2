"""Pictures through distortion and through an aperture."""

import dataclasses

import numpy as np
import pytest
from truth_scenes import camera_at, pixels_of, projected, table, unlit

import burnish as bn
from burnish.rendering.raster import plan

UPRIGHT = bn.transform(rotate=(90, 0, 0))


def test_a_lens_that_barely_distorts_gives_the_pinholes_picture():
    scene, holes = table(), np.full((3, 3, 4), 255, np.uint8)
    holes[::2, ::2, 3] = 0
    scene.objects[0].material.base_color, scene.ground = (0.1, 0.3, 0.6), True
    cut = unlit(base_color_map=bn.Texture(holes, mag_filter="nearest"), alpha_mode="mask", base_color=(0, 1, 0))
    scene.add(bn.Plane(), cut, bn.transform((1, 0.5, 1)) @ UPRIGHT)
    scene.add(bn.Sphere(segments=12), unlit(opacity=0.4, base_color=(1, 0, 0), double_sided=True), (-1, 0.5, 1))
    scene.add(bn.Plane(), unlit(base_color=0), bn.transform((0, 1, 2), rotate=(-90, 0, 0)))  # seen from behind
    plain = dataclasses.replace(camera_at((0.3, 1.5, 3.5)), near=1.5, far=6)
    bent = dataclasses.replace(plain, distortion=[1e-9, 0, 0, 0])
    one, other = bn.Renderer().render_views(scene, [plain, bent], passes=["radiance", "id"])
    assert (one.id != other.id).sum() <= 2 and set(other.id.flat) == set(range(8))
    assert (np.abs(one.radiance - other.radiance).max(2) > 0.01).sum() <= 12


def test_a_ray_along_a_blended_edge_meets_one_layer():
    scene = bn.Scene()
    scene.add(bn.Plane(size=9), unlit(opacity=0.5), UPRIGHT)
    camera = bn.Camera(
        bn.transform((0, 0, 2)), k=[[20, 0, 10.5], [0, 20, 10.5], [0, 0, 1]], size=21, distortion=[0.1] + [0] * 3
    )
    assert np.allclose(bn.render(scene, camera, passes=["radiance", "id"]).radiance[..., 3], 0.5)


@pytest.mark.parametrize("lens", ["barrel", "fisheye"])
def test_lines_bend(lens):
    ends, scene, camera = np.array([[-3, 1.1, 0], [3, 1.2, 0]]), bn.Scene(), camera_at((0, 0, 3), lens)
    scene.add(bn.Mesh(ends, mode="lines"), unlit())
    drawn = pixels_of(bn.render(scene, camera, passes=["radiance", "id"]).id)
    curve = projected(camera, np.linspace(*ends, 2000))
    assert len(set(drawn[:, 0])) == 80 and np.linalg.norm(drawn[:, None] - curve, axis=2).min(1).max() < 0.9


def spot(depth):
    scene = bn.Scene()
    scene.add(bn.Plane(size=depth / 20), unlit(), bn.transform((0, 0, -depth)) @ UPRIGHT)
    return scene


def spread(frame):
    """The sum, centroid and variance of the picture's alpha."""
    weights, pixels = frame.radiance[..., 3].ravel(), pixels_of(np.ones(frame.id.shape))
    centre = np.average(pixels, 0, weights)
    return weights.sum(), centre, np.average(((pixels - centre) ** 2).sum(1), 0, weights)


@pytest.mark.parametrize(
    "depth, lens, quality",
    [(1, "pinhole", "default"), (2, "pinhole", "default"), (8, "pinhole", "draft"), (1, "barrel", "default")],
)
def test_blur_is_the_thin_lenss_circle_of_confusion(depth, lens, quality):
    sharp = camera_at((0, 0, 0), lens, target=(0, 0, -1))
    cameras = sharp, dataclasses.replace(sharp, aperture=0.5, focus=2)
    one, other = bn.Renderer().render_views(spot(depth), cameras, passes=["radiance", "id"], quality=quality)
    (area, centre, variance), (blurred_area, blurred_centre, blurred_variance) = spread(one), spread(other)
    radius = 0.25 * 61 * abs(1 / depth - 1 / 2)
    assert blurred_area == pytest.approx(3 * 3.09, rel=0.1) and np.abs(blurred_centre - centre).max() < 0.5
    assert blurred_variance - variance == pytest.approx(radius**2 / 2, rel=0.1, abs=0.01)
    assert (one.id == other.id).all() and area > 0


def test_tiles_batches_and_the_lights_parts_agree_through_an_aperture(device, monkeypatch):
    scene, camera = table(), camera_at((1, 1, 3), aperture=0.3, focus=2)
    scene.environment, scene.background = bn.Environment(np.random.default_rng(0).random((8, 16, 3))), "env"
    options = {"passes": ["radiance", "emission", "annotations"], "quality": "draft"}
    whole = bn.render(scene, camera, **options)
    sharp = bn.render(scene, camera_at((1, 1, 3)), **options)
    assert np.allclose(whole.radiance[..., 3], 1) and whole.radiance.mean() == pytest.approx(
        sharp.radiance.mean(), rel=0.01
    )
    assert np.allclose(whole.emission[50], whole.radiance[50, :, :3], atol=1e-5)
    assert (whole.annotations[1].amodal_mask == sharp.annotations[1].amodal_mask).all()
    monkeypatch.setattr(plan, "_LARGEST_SHADED_SIDE", 45)
    monkeypatch.setattr(type(device.adapter), "is_cpu", False)
    differences = np.abs(bn.Renderer().render(scene, camera, **options).radiance - whole.radiance)
    assert differences[:25, :35].mean() < 1e-4 and differences.mean() < 1e-3  # the last blur stops at a tile's edge
