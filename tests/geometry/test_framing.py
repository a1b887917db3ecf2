import numpy as np
import pytest

import burnish as bn
from burnish.scene.framing import frame_scene, tightened

pytestmark = pytest.mark.filterwarnings("error")

BALL = bn.Sphere(segments=24)
SLIVER = np.array([[2000, 0, 0], [2000, 0.001, 0], [2000, 0, 0.001]])
CLOUD = np.random.default_rng(0).random((500, 3))


def scene_of(*meshes):
    return bn.Scene([bn.SceneObject(mesh) for mesh in meshes])


def eye(scene):
    return frame_scene(scene).world_from_camera[:3, 3]


def reach(camera, points, aspect=1):
    """How far the points spread in the picture: 1 touches its edge."""
    x, y, z = ((points - camera.world_from_camera[:3, 3]) @ camera.world_from_camera[:3, :3]).T
    half = camera.height / 2 if camera.height else -z * np.tan(np.radians(camera.fov) / 2)
    assert (z < 0).all()
    return (np.maximum(np.abs(x) / aspect, np.abs(y)) / half).max()


def ball_and(*faces):
    faces = np.array(faces, int).reshape(-1, 3) + len(BALL.positions)
    return bn.Mesh(np.vstack([BALL.positions, SLIVER]), np.vstack([BALL.indices, faces]))


@pytest.mark.parametrize(
    ("clean", "spoilt"),
    [
        (BALL, [ball_and()]),
        (BALL, [ball_and((0, 0, 0))]),
        (BALL, [ball_and((0, 1, 2))]),
        (BALL, [BALL, bn.Mesh(SLIVER)]),
        (BALL, [BALL, bn.Mesh(SLIVER[:1], mode="points")]),
        (bn.Mesh(CLOUD, mode="points"), [bn.Mesh(np.vstack([CLOUD, SLIVER, -SLIVER]), mode="points")]),
    ],
)
def test_far_specks_are_not_framed(clean, spoilt):
    with pytest.warns(bn.BurnishWarning, match="specks"):
        assert eye(scene_of(*spoilt)) == pytest.approx(eye(scene_of(clean)))


def test_far_things_that_matter_are_framed():
    mast = bn.Mesh([(0, 0, 0), (1e-5, 0, 0), (0, 50, 0)])
    for other in (BALL.deformed(BALL.positions * 0.2 + 100), mast):
        assert reach(frame_scene(scene_of(BALL, other)), np.vstack([BALL.positions, other.positions])) < 1


def test_hidden_objects_are_not_framed():
    scene = scene_of(BALL)
    scene.add(BALL, transform=(9, 0, 0)).visible = False
    assert eye(scene) == pytest.approx(eye(scene_of(BALL)))


def test_a_motion_is_framed_whole():
    scene, places = scene_of(BALL), [(0, 0, 0), (3, 1, 0), (-1, 0, 4)]

    def poses():
        for place in places:
            scene.objects[0].transform = place
            yield scene

    points = np.vstack([BALL.positions + place for place in places])
    assert reach(frame_scene(poses()), points) == pytest.approx(1 / 1.08)
    assert all(reach(camera, points) < 1 for camera in bn.orbit(poses(), 5))


@pytest.mark.parametrize("height", [None, 9.0])
def test_a_tightened_camera_fills_its_picture(height):
    ring = bn.Torus()
    for camera in bn.orbit(scene_of(ring), 3, distance=20, elevation=50):
        tight = tightened(
            bn.Camera(camera.world_from_camera, None if height else 40, height), scene_of(ring), (200, 100)
        )
        assert reach(tight, ring.positions, aspect=2) == pytest.approx(1 / 1.08)
