import numpy as np
import pytest
from simple_scenes import FRONT, centroid, disc, left_half_solid, quad, radiance, scene_of, unlit

import burnish as bn

DATA = ["depth", "id", "distance", "normal", "camera_normal"]


def data(scene, camera, size=48, **options):
    return bn.render(scene, camera, size=size, passes=DATA, **options)


@pytest.mark.parametrize("seed", range(4))
def test_opencv_camera_puts_a_marker_on_its_pinhole_projection(seed):
    random = np.random.default_rng(seed)
    k = np.array([[210.0, 3.0 * seed, 70.3], [0, 160.0, 41.8], [0, 0, 1]])
    world_to_camera = bn.transform(random.normal(size=3), random.uniform(-180, 180, 3))
    seen = np.array([*random.uniform(-0.4, 0.4, 2), 3.0])
    marker = np.linalg.inv(world_to_camera) @ bn.transform(seen)
    scene = scene_of((disc(0.08), unlit(double_sided=True), marker))
    picture = bn.render(scene, bn.Camera.from_opencv(k, world_to_camera, size=(128, 96)), passes=["radiance"]).radiance
    assert picture.shape == (96, 128, 4)
    assert centroid(picture[..., 3]) == pytest.approx((k @ seen / seen[2])[:2], abs=0.06)


@pytest.mark.parametrize("quality", ["draft", "default", "high"])
@pytest.mark.parametrize("is_orthographic", [False, True])
def test_depth_of_a_tilted_plane_is_that_at_the_pixel_centre(is_orthographic, quality):
    scene = scene_of((quad(-30, 30, -30, 30), unlit(), bn.transform(rotate=(-30, 20, 0))))
    normal = bn.transform(rotate=(-30, 20, 0))[:3, 2]
    camera = FRONT if is_orthographic else bn.Camera.look_at((0, 0, 5), (0, 0, 0), fov=50)
    frame = data(scene, camera, (40, 30), quality=quality)
    rows, columns = np.indices((30, 40))
    across = np.stack([columns + 0.5 - 20, 15 - rows - 0.5], -1) / 15
    if is_orthographic:
        depth = distance = 5 + across @ normal[:2] / normal[2]
    else:
        slopes = across * np.tan(np.radians(25))
        depth = 5 * normal[2] / (normal[2] - slopes @ normal[:2])
        distance = depth * np.sqrt(1 + (slopes**2).sum(-1))
    np.testing.assert_allclose(frame.depth, depth, atol=2e-5)
    np.testing.assert_allclose(frame.distance, distance, atol=2e-5)
    np.testing.assert_allclose(frame.normal, np.broadcast_to(normal, (30, 40, 3)), atol=1e-4)


def test_camera_normals_turn_with_the_camera():
    frame = data(scene_of((bn.Box(), unlit())), bn.Camera.look_at((4, 0, 0)))
    assert frame.normal[24, 24] == pytest.approx((1, 0, 0), abs=1e-5)
    assert frame.camera_normal[24, 24] == pytest.approx((0, 0, 1), abs=1e-5)


def test_depth_and_id_are_never_mixed_at_edges():
    scene = scene_of((disc(0.5), unlit(), (0.1, 0, 1)), (disc(0.9), unlit()))
    frame = data(scene, FRONT)
    np.testing.assert_allclose(frame.depth, np.array([0, 4, 5])[frame.id], atol=1e-5)
    rows, columns = np.indices((48, 48))
    reach = np.hypot((columns + 0.5) / 24 - 1.1, (rows + 0.5) / 24 - 1)
    assert (frame.id[reach < 0.498] == 1).all() and (frame.id[reach > 0.501] != 1).all()


def test_depth_and_id_see_through_cut_outs():
    cut = unlit(base_color_map=left_half_solid(), alpha_mode="mask")
    frame = data(scene_of((quad(z=1), cut), (quad(), unlit())), FRONT)
    assert (frame.id[:, :24] == 1).all() and (frame.id[:, 24:] == 2).all()
    assert frame.depth[5, [5, 40]] == pytest.approx([4, 5])


@pytest.mark.parametrize("scale", [1e-6, 1e-3, 1e3, 1e6])
def test_framing_is_the_same_at_any_scale_and_place(scale):
    def picture(size, place):
        placed = bn.transform(np.multiply(place, size), (10, 20, 30), size)
        return data(scene_of((bn.Torus(), unlit(), placed)), None)

    plain, scaled = picture(1, (0, 0, 0)), picture(scale, (3e5, -1e5, 2e5))
    assert (plain.id != scaled.id).sum() <= 2
    both = (plain.id & scaled.id) > 0
    np.testing.assert_allclose(scaled.depth[both] / scale, plain.depth[both], atol=1e-3)
    assert both.mean() > 0.15 and not plain.id[[0, -1]].any() and not plain.id[:, [0, -1]].any()


def test_framing_and_orbits_fit_a_tall_picture():
    scene = scene_of((bn.Box((3, 1, 1)), unlit()))
    for camera in [None, *bn.orbit(scene, 3, size=(24, 64))]:
        ids = data(scene, camera, (24, 64)).id
        assert ids.any() and not ids[:, [0, -1]].any()


def test_a_camera_inside_the_scene_sees_near_and_far():
    scene = scene_of((bn.Plane(2000), unlit()), (bn.Box(0.01), unlit(), (0, 0.1, -0.05)))
    frame = data(scene, bn.Camera.look_at((0, 0.1, 0), (0, 0.1, -1)))
    assert frame.depth[24, 24] == pytest.approx(0.045, abs=1e-4)
    assert frame.depth[24, 0] == pytest.approx(0.1 * 48 / np.tan(np.radians(20)), rel=1e-3)
    assert not frame.id[:10].any()


def test_near_and_far_clip():
    scene = scene_of((quad(z=2), unlit()), (quad(-1, 0), unlit()), (quad(z=-2), unlit()))
    frame = data(scene, bn.Camera(FRONT.world_from_camera, height=2, near=4, far=6))
    assert frame.id[10, [10, 40]].tolist() == [2, 0]


@pytest.mark.parametrize("camera", [bn.Camera.look_at((0, 0, 5), (0, 0, 9)), bn.Camera.look_at((50, 0, 5), (50, 0, 0))])
def test_looking_away_gives_an_empty_picture(camera):
    assert not radiance(scene_of((bn.Box(), unlit())), camera).any()


def test_an_empty_scene_shows_its_background():
    assert (bn.render(bn.Scene(background="#ff0000"), size=4).rgba == (255, 0, 0, 255)).all()


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: bn.Camera.look_at((1, 2, 3), (1, 2, 3)), "same point"),
        (lambda: bn.Camera.look_at((0, 0, 1), up=(0, 0, 1)), "line of sight"),
        (lambda: bn.Camera.look_at((0, 0, 1), fov=180), "fov"),
        (lambda: bn.Camera.look_at((0, np.nan, 1)), "NaN"),
        (lambda: bn.Camera.look_at((0, 1)), "shape"),
        (lambda: bn.Camera.orthographic((0, 0, 1), height=0), "height"),
        (lambda: bn.Camera.from_opencv(np.zeros((3, 3)), np.eye(4), 64), "positive fx"),
        (lambda: bn.Camera.from_opencv(np.eye(3), np.zeros((4, 4)), 64), "singular"),
        (lambda: bn.Camera.from_opencv(np.eye(3), np.diag([1, 1, -1, 1]), 64), "mirror"),
        (lambda: bn.Camera.from_opencv(np.eye(3), np.diag([2, 2, 2, 1]), 64), "scale"),
    ],
)
def test_impossible_cameras_are_refused(make, words):
    with pytest.raises(bn.BurnishError, match=words):
        make()
