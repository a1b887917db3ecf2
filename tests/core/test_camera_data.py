import copy
import dataclasses
import pickle

import numpy as np
import pytest

import burnish as bn
from burnish.errors import BurnishError, BurnishWarning
from burnish.scene.distortion import distorted

K = np.array([[500, 0, 320], [0, 510, 235], [0, 0, 1.0]])


def lens(distortion, **options):
    return bn.Camera.from_opencv(K, np.eye(4), (640, 480), distortion, **options)


@pytest.mark.parametrize("count, fisheye", [(4, False), (5, False), (8, False), (4, True)])
def test_the_models_are_opencvs(count, fisheye):
    cv2 = pytest.importorskip("cv2")
    rng = np.random.default_rng(count)
    coefficients, points = rng.normal(0, 0.05, count), rng.uniform([-1, -1, 1], [1, 1, 3], (50, 1, 3))
    project = cv2.fisheye.projectPoints if fisheye else cv2.projectPoints
    expected = project(points, np.zeros(3), np.zeros(3), np.eye(3), coefficients)[0]
    assert np.allclose(distorted(points, tuple(coefficients), fisheye), expected)


def test_coefficients_come_in_opencvs_shapes():
    five = [-0.2, 0.05, 0.001, 0, 0]
    assert lens([five]).distortion == lens(np.array(five)[:, None]).distortion == tuple(five)
    assert lens(five + [0] * 9).distortion == (*five, 0, 0, 0)
    assert lens(np.zeros(5)).distortion is None
    assert lens(None, fisheye=True).distortion == (0, 0, 0, 0)


@pytest.mark.parametrize(
    "make, words",
    [
        (lambda: lens([-0.5, 0, 0, 0]), "folds over inside the 640×480 picture"),
        (lambda: lens([-0.24, 0, 0, 0]), "folds over"),
        (lambda: lens([0, 0, 0.3, 0]), "folds over"),
        (lambda: lens([-0.5, 0, 0, 0], fisheye=True), "folds over"),
        (lambda: lens([0.1, 0, 0]), "not 3 numbers"),
        (lambda: lens([0.1] * 5, fisheye=True), "not 5 numbers"),
        (lambda: lens([0.01] * 12), "thin-prism"),
        (lambda: lens([np.nan] * 4), "NaN"),
        (lambda: bn.Camera(np.eye(4), fov=40, distortion=[0.1] * 4), "from_opencv"),
        (lambda: lens(None, aperture=0.1), "needs a focus"),
        (lambda: bn.Camera.look_at((0, 0, 1), aperture=-1), "aperture"),
        (lambda: bn.Camera.look_at((0, 0, 1), aperture=1, focus=0), "focus"),
        (lambda: bn.Camera(np.eye(4), height=1, aperture=1, focus=1), "orthographic"),
    ],
)
def test_a_lens_that_cannot_be_rendered_is_refused(make, words):
    with pytest.raises(BurnishError, match=words):
        make()


def test_a_lens_may_fold_just_outside_the_picture():
    # r(1 + k1·r²) peaks at 2 / (3√(−3·k1)): 0.812 here, where the farthest corner is at 0.800.
    assert lens([-0.225, 0, 0, 0]).distortion


def test_the_target_is_in_focus_by_default():
    assert bn.Camera.look_at((3, 4, 1), (0, 0, 1), aperture=0.1).focus == 5


@pytest.mark.parametrize("copied", [copy.copy, copy.deepcopy, lambda camera: pickle.loads(pickle.dumps(camera))])
def test_copies_stay_read_only(copied):
    camera = copied(lens([0.1, 0, 0, 0]))
    assert camera.distortion == (0.1, 0, 0, 0)
    assert not camera.k.flags.writeable and not camera.world_from_camera.flags.writeable
    with pytest.raises(dataclasses.FrozenInstanceError, match="replace"):
        camera.fov = 30


def test_an_unknown_attribute_is_warned_of():
    with pytest.warns(BurnishWarning, match="Did you mean 'aperture'"):
        lens(None).apperture = 2
