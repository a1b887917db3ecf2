"""Anti-aliasing, sides, blending, points and lines."""

from itertools import permutations

import numpy as np
import pytest
from PIL import Image
from simple_scenes import FRONT, centroid, disc, left_half_solid, quad, radiance, scene_of, unlit

import burnish as bn


def test_coverage_has_the_right_area_and_no_bias():
    places = np.random.default_rng(1).uniform(-0.1, 0.1, (8, 2))
    errors = []
    for x, y in places:
        alpha = radiance(scene_of((disc(), unlit(), (x, y, 0))), size=64)[..., 3]
        assert alpha.sum() == pytest.approx(np.pi * (0.7 * 32) ** 2, rel=0.005)
        errors.append(centroid(alpha) - (31.5 + 32 * x, 31.5 - 32 * y))
    assert np.abs(np.mean(errors, 0)).max() < 0.01


@pytest.mark.parametrize("turn", [2, 92])
def test_an_edge_near_an_axis_has_five_steps(turn):
    alpha = radiance(scene_of((quad(-3, 3, -3, 0), unlit(), bn.transform(rotate=(0, 0, turn)))))[..., 3]
    assert np.unique(alpha.round(3)) == pytest.approx([0, 0.2, 0.4, 0.6, 0.8, 1])


def test_coplanar_objects_are_anti_aliased_against_each_other():
    scene = scene_of((quad(-1, 0.0125), unlit((1, 0, 0))), (quad(0.0125, 1), unlit((0, 1, 0))))
    assert radiance(scene)[5, 16] == pytest.approx((0.2, 0.8, 0, 1))


def test_a_fold_in_one_mesh_is_anti_aliased():
    red, green = (1, 0, 0), (0, 1, 0)
    ridge = [(0.025, 1, 1), (0.025, -1, 1)]
    corners = [(-1, 0, 0), ridge[1], ridge[0], *ridge, (1, 0, 0)]
    picture = radiance(scene_of((bn.Mesh(corners, colors=[red] * 3 + [green] * 3), unlit())))
    assert picture[16, 16] == pytest.approx((0.4, 0.6, 0, 1))


def test_a_white_disc_has_no_dark_fringe_on_white(tmp_path):
    bn.render(scene_of((disc(), unlit())), FRONT, size=48, tonemap="none").save(tmp_path / "disc.png")
    saved = Image.open(tmp_path / "disc.png")
    assert len(set(np.asarray(saved)[..., 3].ravel())) > 3
    assert np.asarray(Image.alpha_composite(Image.new("RGBA", saved.size, "white"), saved)).min() == 255


@pytest.mark.parametrize("mirror", [(1, 1, 1), (-1, 1, 1)])
def test_back_faces_show_only_when_double_sided(mirror):
    behind = bn.Camera.orthographic((0, 0, -5))
    for double_sided in (False, True):
        scene = scene_of((quad(), unlit(double_sided=double_sided), bn.transform(scale=mirror)))
        front, back = (bn.render(scene, camera, size=8, passes=["normal"]).normal[4, 4] for camera in (FRONT, behind))
        assert front == pytest.approx((0, 0, 1))
        assert back == pytest.approx((0, 0, -1 * double_sided))


def test_blended_quads_look_the_same_in_any_order():
    layers = [(quad(z=1), unlit((1, 0, 0), opacity=0.5)), (quad(), unlit((0, 1, 0), opacity=0.25))]
    wall = (quad(0, 1, z=-1), unlit((0, 0, 1)))
    hidden = (quad(0, 1, z=-2), unlit(opacity=0.9))
    for order in permutations([*layers, wall]):
        picture = radiance(scene_of(*order, hidden))
        assert picture[9, 5] == pytest.approx((0.5, 0.125, 0, 0.625), abs=1e-6)
        assert picture[9, 25] == pytest.approx((0.5, 0.125, 0.375, 1), abs=1e-6)


def test_blended_surfaces_that_cross_are_ordered_in_each_pixel():
    turned = [bn.transform(rotate=(0, angle, 0)) for angle in (30, -30)]
    colors = [unlit(color, opacity=0.5) for color in ((1, 0, 0), (0, 1, 0))]
    picture = radiance(scene_of(*zip([quad()] * 2, colors, turned, strict=True)))
    assert picture[16, 8] == pytest.approx((0.5, 0.25, 0, 0.75))
    assert picture[16, 24] == pytest.approx((0.25, 0.5, 0, 0.75))


def test_many_and_coplanar_layers_all_count_and_leave_no_seam():
    scene = scene_of(*((quad(z=index // 2 * 0.1), unlit(opacity=0.1)) for index in range(20)))
    np.testing.assert_allclose(radiance(scene), 1 - 0.9**20, atol=1e-5)


def test_a_blended_decal_shows_on_the_surface_that_it_lies_in():
    tilt = bn.transform(rotate=(20, 30, 0))
    scene = scene_of((quad(-3, 3, -3, 3), unlit(0), tilt), (quad(-3, 3, -3, 3), unlit(opacity=0.5), tilt))
    np.testing.assert_allclose(radiance(scene, bn.Camera.look_at((0, 0, 3)))[..., 0], 0.5, atol=1e-6)


def test_data_passes_take_the_nearest_blended_surface_but_not_its_clear_parts():
    accumulator = unlit(base_color_map=left_half_solid(), opacity=0.3)
    frame = bn.render(scene_of((quad(), unlit()), (quad(z=1), accumulator)), FRONT, size=16, passes=["id", "depth"])
    assert frame.id[8, [2, 13]].tolist() == [2, 1]
    assert frame.depth[8, [2, 13]] == pytest.approx([4, 5])


def test_points_and_lines_keep_their_width_in_pixels():
    point = bn.Mesh([(-0.5, 0.5, 0)], mode="points", colors=[(1, 0, 0)])
    line = bn.Mesh([(-3, -0.5, 0), (3, -0.5, 0)], mode="lines", colors=[(0, 0, 0), (0, 1, 0)])
    for size in (32, 64):
        picture = radiance(scene_of((point, unlit()), (line, unlit())), size=size)
        assert picture[..., 0].sum() == pytest.approx(9, abs=0.5)
        assert centroid(picture[..., 0]) == pytest.approx([size / 4 - 0.5] * 2, abs=0.1)
        column = picture[size // 2 :, size // 2].sum(0)
        assert column[3] == pytest.approx(1.5, abs=0.15)
        assert column[1] / column[3] == pytest.approx(0.5, abs=0.01)


def test_a_line_that_passes_behind_the_camera_is_drawn_where_it_is_in_front():
    line = bn.Mesh([(0, -1, -10), (0, -1, 10)], mode="lines")
    alpha = radiance(scene_of((line, unlit())), bn.Camera.look_at((0, 0, 0), (0, 0, -1), fov=90))[..., 3]
    assert not alpha[:16].any() and (alpha[20:].sum(1) > 1).all() and not alpha[:, :14].any()


def test_degenerate_triangles_give_no_nan():
    positions = [(0, 0, 0)] * 3 + [(-1, 0, 0), (0, 0, 0), (1, 0, 0), (-1, -1, 0), (1, -1, 0), (0, 1, 0)]
    material = bn.PbrMaterial(normal_map=np.full((2, 2, 3), (128, 128, 255), np.uint8))
    flattened = (bn.Sphere(), material, bn.transform((0, 0, 1), scale=(1, 1, 0)))
    scene = scene_of((bn.Mesh(positions, uvs=np.zeros((9, 2))), material), flattened, bn.HemisphereLight())
    frame = bn.render(scene, FRONT, size=32, passes=["radiance", "normal"])
    assert np.isfinite(frame.radiance).all() and (frame.radiance[[16, 29], 16, :3] > 0.1).all()
    assert np.linalg.norm(frame.normal[[16, 29], 16], axis=1) == pytest.approx([1, 1], abs=1e-4)
