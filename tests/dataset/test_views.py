import json
import math

import numpy as np
import pytest
from dataset_models import write_box

import burnish as bn
from burnish.dataset.job import Job
from burnish.dataset.normalization import Edits, Normalization
from burnish.dataset.settings import checked_settings
from burnish.dataset.staging import Stage
from burnish.images import write_image

POSE = bn.Camera.look_at((1, 2, 2)).world_from_camera.tolist()


def cameras(seed=0, **settings):
    return checked_settings(settings).cameras_for(np.random.default_rng(seed))


def eyes(**settings):
    return np.array([camera.eye for camera in cameras(**settings)])


def poses_file(folder, **content):
    path = folder / "poses.JSON"
    path.write_text("\ufeff" + json.dumps({"frames": [{"transform_matrix": POSE}]} | content), "utf-8")
    return path


def test_an_orbit_is_an_even_ring():
    ring = eyes(views=8, elevation=30, distance=2)
    assert np.allclose(ring[:, 1], 1)
    assert np.allclose(np.linalg.norm(ring - np.roll(ring, 1, 0), axis=1), 2 * math.sqrt(3) * math.sin(math.pi / 8))


def test_a_sphere_leaves_no_gap_and_no_cluster():
    points = eyes(cameras="sphere", views=150, distance=1)
    nearest = np.sort(np.linalg.norm(points[:, None] - points, axis=-1))[:, 1]
    assert np.abs(points.mean(0)).max() < 0.01
    assert nearest.min() > 0.8 * math.sqrt(4 * math.pi / 150)


def test_random_cameras_fill_their_ranges_and_look_at_the_centre():
    drawn = cameras(cameras="random", views=400, fov="30:60", distance=(2, 3), elevation="-30,90")
    places = np.array([camera.eye for camera in drawn])
    reach = np.linalg.norm(places, axis=1)
    for values, low, high in ([each.fov for each in drawn], 30, 60), (reach, 2, 3), (places[:, 1] / reach, -0.5, 1):
        assert low <= min(values) and max(values) <= high
        assert np.allclose(np.quantile(values, [0, 0.5, 1]), [low, (low + high) / 2, high], atol=0.06 * (high - low))
    assert np.allclose([camera.world_from_camera[:3, 2] for camera in drawn], places / reach[:, None])


@pytest.mark.parametrize("size", [(40, 40), (20, 60), (60, 20)])
def test_by_default_every_view_holds_the_whole_unit_cube(size):
    corners = np.array(list(np.ndindex(2, 2, 2))) - 0.5
    for camera in cameras(cameras="random", views=50, fov=(20, 120), size=size):
        seen = (corners - camera.eye) @ camera.world_from_camera[:3, :3] * (1, -1, -1)
        pixels = (seen / seen[:, 2:] @ camera.intrinsics(size).T)[:, :2]
        assert (pixels >= 0).all() and (pixels <= size).all()


@pytest.mark.parametrize("text", ["30,60", " 30 , 60 ", "30:60", "30..60", "30-60", "30 60", "3e1;6e1"])
def test_a_range_as_people_type_it(text):
    assert checked_settings({"fov": text}).fov == (30, 60)


def test_given_cameras_keep_their_pose_and_intrinsics(tmp_path):
    frames = [{"transform_matrix": POSE}, {"transform_matrix": POSE[:3], "fl_x": 70}]
    path = poses_file(tmp_path, fl_x=50, fl_y=60, cx=31, cy=22, w=64.0, h=48, k1=0, frames=frames)
    settings = checked_settings({"cameras": path})
    assert (settings.size, settings.views) == ((64, 48), 2)
    assert np.array_equal(settings.given_cameras[1].world_from_camera, POSE)
    assert settings.given_cameras[0].intrinsics((64, 48)).tolist() == [[50, 0, 31], [0, 60, 22], [0, 0, 1]]
    assert settings.given_cameras[1].intrinsics((32, 24))[0].tolist() == [35, 0, 15.5]
    (camera,) = cameras(cameras=poses_file(tmp_path, camera_angle_x=math.pi / 2), size=(80, 40))
    assert np.allclose(camera.intrinsics((80, 40)), [[40, 0, 40], [0, 40, 20], [0, 0, 1]])


@pytest.mark.parametrize(
    ("content", "settings", "message"),
    [
        ({"frames": []}, {}, "needs"),
        ({"frames": [{"transform_matrix": POSE}, {}]}, {}, "frame 1: it has no transform_matrix"),
        ({"frames": [{"transform_matrix": np.diag([2, 2, 2, 1]).tolist()}]}, {}, "no scale"),
        ({"k4": 0.1, "camera_model": " opencv"}, {}, "set k4 to 0"),
        ({"camera_model": "EQUIRECTANGULAR"}, {}, "camera_model 'EQUIRECTANGULAR'"),
        ({"distortion_params": [0.1, 0, 0, 0]}, {}, "distortion_params"),
        ({"distortion_params": [0.1, 0, 0, 0, 0, 0], "k1": 0.2}, {}, "disagree"),
        ({"distortion_params": [0.1, 0, 0, 0, 0, 0]}, {"format": "bop"}, "cannot hold a lens with distortion"),
        ({"fl_x": "wide"}, {}, "fl_x"),
        ({}, {"views": 2}, "has 1"),
        ({}, {"distance": 2}, "leave out"),
        ({"cx": 3}, {"format": "nerf"}, "one field of view"),
    ],
)
def test_given_cameras_that_cannot_be_rendered(tmp_path, content, settings, message):
    with pytest.raises(bn.BurnishError, match=message):
        cameras(cameras=poses_file(tmp_path, **content), **settings)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"format": "nerf", "fov": (30, 60)}, "one field of view"),
        ({"format": "nerf", "image_format": "jpeg"}, "cannot hold jpg"),
        ({"distance": 70}, "65.535"),
        ({"fov": (60, 30)}, "low and then the high"),
        ({"cameras": "spere"}, "Did you mean 'sphere'"),
        ({"veiws": 3}, "Did you mean 'views'"),
        ({"views": 0}, "views"),
        ({"passes": "rgba,dept"}, "Did you mean 'depth'"),
        ({"tonemap": "filmic"}, "tonemap"),
        ({"environment": "nowhere.hdr"}, "no such file"),
        ({"load_options": {"upp": "z"}}, "Did you mean 'up'"),
        ({"format": "colmap", "orthographic": True}, "cannot hold an orthographic"),
        ({"format": "trellis", "size": (32, 24)}, "square"),
        ({"time": "0:1"}, "needs --frames"),
        ({"time": 1, "frames": 2}, "needs a span"),
        ({"passes": "flow", "views": 1}, "two or more"),
        ({"cameras": [(0, 0, 1)]}, "list of bn.Camera"),
        ({"env_intensity": "-1,2"}, "env_intensity"),
        ({"workers": 0}, "workers"),
        ({"device": "gpu:99"}, "no adapter matches"),
    ],
)
def test_mistakes_are_refused_before_anything_is_written(tmp_path, settings, message):
    with pytest.raises(bn.BurnishError, match=message):
        bn.make_dataset(write_box(tmp_path / "box.glb"), tmp_path / "out", **settings)
    assert not (tmp_path / "out").exists()


def test_normalising_keeps_the_light_on_a_surface_and_the_tint_of_a_volume():
    scene = bn.Scene(lights=[bn.PointLight(position=(12, 8, 0), intensity=64, range=20), bn.DirectionalLight()])
    glass = bn.PbrMaterial(attenuation_distance=2)
    scene.add(bn.Box(), glass, (10, 0, 0))
    scene.add(bn.Box(), glass, (14, 0, 0))
    scene.add(bn.AreaLight((12, 5, 0), size=(5, 10), intensity=3))
    (fit := Normalization.of(before := scene.bounds())).apply(scene, edits := Edits())
    assert np.allclose(scene.bounds(), [[-0.5, -0.1, -0.1], [0.5, 0.1, 0.1]])
    assert (fit.center, fit.scale) == ((12, 0, 0), 0.2)
    lamp = scene.lights[0]
    assert np.allclose([*lamp.position, lamp.range, lamp.intensity / 1.6**2], [0, 1.6, 0, 4, 1])
    assert [item.material.attenuation_distance for item in scene.objects] == [0.4, 0.4]
    assert np.allclose(
        [*scene.lights[2].position, *scene.lights[2].size, scene.lights[2].intensity], [0, 1, 0, 1, 2, 3]
    )
    edits.undo()
    assert np.array_equal(scene.bounds(), before) and scene.objects[0].material is glass


def test_each_model_draws_its_own_environment_and_cameras_from_the_seed(tmp_path):
    for level in (1, 2, 3):
        write_image(tmp_path / f"skies/{level}.exr", np.full((4, 8, 3), level, np.float32))
    write_image(tmp_path / "skies/preview.jpg", np.zeros((5, 5, 3), np.uint8))
    box = str(write_box(tmp_path / "box.glb"))

    def draws(seed, names):
        settings = checked_settings({"environment": tmp_path / "skies", "cameras": "random", "views": 1, "seed": seed})
        stages = {name: Stage(Job(box, name), settings) for name in names}
        for stage in stages.values():
            sky, record = stage.scene.environment, stage.record["environment"]
            assert record["source"].endswith(f"{sky.pixels.max():.0f}.exr") and record["rotation"] == sky.rotation
        return {
            name: (
                each.scene.environment.pixels.max(),
                each.scene.environment.rotation,
                *next(next(each.takes())).camera.eye,
            )
            for name, each in stages.items()
        }

    first = draws(0, "abcdefghijkl")
    assert first == draws(0, "lkjihgfedcba") != draws(1, "abcdefghijkl")
    assert [len(set(column)) for column in zip(*first.values(), strict=True)] == [3, 12, 12, 12, 12]


def test_settings_follow_the_content_of_files_and_not_their_place(tmp_path):
    def described(name, level, **more):
        write_image(tmp_path / name, np.full((4, 8, 3), level, np.float32))
        return checked_settings({"environment": tmp_path / name, **more}).describe()

    spelt_out = {"views": 24, "passes": "Depth, rgba", "load_options": {"up": "y"}, "size": (512, 512)}
    assert described("a.exr", 1) == described("b.exr", 1, **spelt_out) != described("a.exr", 2)
