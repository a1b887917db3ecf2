"""Parameters, files and the checks that scenes make when a value is set."""

import numpy as np
import pytest

import burnish as bn
from burnish.files import read_text, replacing
from burnish.parameters import Parameter
from burnish.rendering.gpu_scene.extent import hull_of

COLOR = Parameter("tint", "color", None, low=0, high=1)


@pytest.mark.parametrize("text", ["1,0,0", " 1, 0 ,0 ", "1 0 0", "1;0;0", "[1, 0, 0]", "#F00", "#ff0000", "Red"])
def test_a_colour_may_be_typed_in_many_ways(text):
    assert COLOR.parse(text) == (1, 0, 0)


def test_hex_is_srgb_and_numbers_are_linear():
    assert COLOR.check("#808080") == pytest.approx([0.21586] * 3, abs=1e-5)
    assert COLOR.check(0.5) == (0.5, 0.5, 0.5)


@pytest.mark.parametrize("value", [2, -1, (1, 0), "#12", np.nan, None, True, ("a", 0, 0), 10**400])
def test_a_refusal_names_the_field_and_the_range(value):
    with pytest.raises(bn.BurnishError, match=r"tint must be .* from 0 to 1"):
        COLOR.check(value)


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: bn.PbrMaterial(roughnes=1), "Did you mean 'roughness'"),
        (lambda: setattr(bn.PbrMaterial(), "metallic", 2), "metallic must be"),
        (lambda: bn.DirectionalLight(direction=(0, 0, 0)), "zero vector"),
        (lambda: bn.PointLight(intensity=-1), "intensity must be"),
        (lambda: bn.Mesh(np.zeros((3, 3)), [(0, 1, 3)]), "3 vertices"),
        (lambda: bn.Mesh([(0, 0, np.inf)] * 3), "infinity"),
        (lambda: bn.Scene().add(bn.Box(), transform=bn.transform((1, 2, 3)).T), "transposed"),
        (lambda: bn.Scene().add("box"), "must be a Mesh"),
        (lambda: bn.Scene(environment="studio"), "bn.Environment"),
        (lambda: setattr(bn.Scene(), "enviroment", None), "Did you mean 'environment'"),
    ],
)
def test_bad_values_fail_when_they_are_set(make, words):
    with pytest.raises(bn.BurnishError, match=words):
        make()


def test_bounds_follow_instances():
    scene, box = bn.Scene(), bn.Box()
    scene.add(box, transform=(5, 0, 0))
    scene.add(box, transform=bn.transform(rotate=(0, 45, 0)))
    np.testing.assert_allclose(scene.bounds(), [(-(0.5**0.5), -0.5, -(0.5**0.5)), (5.5, 0.5, 0.5**0.5)])


@pytest.mark.parametrize("seed", range(5))
def test_a_hull_holds_its_points_and_little_more(seed):
    random = np.random.default_rng(seed)
    points = (random.normal(size=(3000, 3)) * random.choice([0, 1, 9], 3) + 7).astype(np.float32)
    directions = random.normal(size=(3, 200))
    directions /= np.linalg.norm(directions, axis=0)
    excess = (hull_of(points) @ directions).max(0) - (points @ directions).max(0)
    assert excess.min() > -1e-4 and excess.max() <= np.linalg.norm(np.ptp(points, axis=0)) / 16 + 1e-4


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "kept.txt"
    path.write_bytes(b"\xef\xbb\xbfold\r\n")
    with pytest.raises(bn.BurnishError, match="No space"), replacing(path) as scratch:
        scratch.write_text("half")
        raise OSError(28, "No space left on device")
    assert read_text(path) == "old\n" and list(tmp_path.iterdir()) == [path]
