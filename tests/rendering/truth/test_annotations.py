import pickle

import numpy as np
import pytest
from truth_scenes import AXES, SIZE, camera_at, projected, table, unlit

import burnish as bn
from burnish.errors import BurnishError
from burnish.rendering.raster import plan
from burnish.rendering.raster.amodal.masks import _pixel_bounds
from burnish.rendering.raster.visibility import compute

PASSES = ["instance", "annotations"]
EYE = (1, 1.5, 3)


def box_of(mask):
    rows, columns = np.nonzero(mask)
    return (columns.min(), rows.min(), np.ptp(columns) + 1, np.ptp(rows) + 1) if mask.any() else (0, 0, 0, 0)


def assert_as_if_alone(scene, camera, **options):
    frame = bn.render(scene, camera, size=SIZE, passes=PASSES, **options)
    for each in frame.annotations:
        for item in scene.objects:
            item.visible = item.instance == each.instance
        alone = bn.render(scene, camera, size=SIZE, passes=PASSES, **options).instance > 0
        assert np.argwhere(each.amodal_mask != alone).tolist() == [], each
        assert (each.mask == (frame.instance == each.instance)).all()
        assert (each.bbox, each.amodal_bbox) == (box_of(each.mask), box_of(alone))
        assert each.visible_fraction == each.mask.sum() / max(alone.sum(), 1)
    return frame.annotations


@pytest.mark.parametrize(
    "lens, quality",
    [
        ("pinhole", "draft"),
        ("pinhole", "default"),
        ("orthographic", "high"),
        ("barrel", "default"),
        ("fisheye", "high"),
    ],
)
def test_an_amodal_mask_is_a_render_of_the_instance_alone(lens, quality):
    scene = table()
    scene.add(bn.Sphere(radius=0.1), unlit(), (-0.5, 0, 0), name="inside the box")
    scene.add(bn.Sphere(), unlit(), (2, 3, 9), name="behind the camera")
    floor, pair, _, _, hidden, behind = assert_as_if_alone(scene, camera_at(EYE, lens), quality=quality)
    assert 0 < floor.visible_fraction < 1 and 0 < pair.visible_fraction < 1
    assert hidden.amodal_mask.any() and hidden.visible_fraction == 0 and not behind.amodal_mask.any()


@pytest.mark.parametrize("lens", ["pinhole", "barrel"])
def test_masks_follow_cut_outs_blending_lines_and_points(lens):
    scene, holes = table(), np.full((3, 3, 4), 255, np.uint8)
    holes[::2, ::2, 3] = 0
    texture = bn.Texture(holes, mag_filter="nearest")
    for z, mode in ((0.2, "mask"), (-0.6, "blend"), (-0.7, "blend")):
        scene.add(
            bn.Plane(size=2), unlit(base_color_map=texture, alpha_mode=mode), bn.transform((0, 0, z), rotate=(80, 0, 0))
        )
    for mode in ("lines", "points"):
        scene.add(bn.Mesh(np.random.default_rng(0).uniform(-1, 1, (12, 3)), mode=mode), unlit())
    # A rasteriser rounds corners to about a thousandth of a pixel, and not alike in every render. At this focal
    # length no pixel's centre is that near an edge.
    camera = camera_at(EYE, lens, focal=60.04)
    assert all(0 < each.visible_fraction < 1 for each in assert_as_if_alone(scene, camera)[4:])


@pytest.mark.parametrize("in_compute", [False, True])
def test_tiles_batches_and_both_rasterisers_give_the_same_masks(device, monkeypatch, in_compute):
    if in_compute and not device.features >= compute._FEATURES:
        pytest.skip("the compute rasteriser needs 64-bit atomics")
    scene, cameras = table(), [camera_at(eye, focal=110) for eye in ((1, 5, 5), (-5, 5, 2), (0, 7, -2))]
    scene.add(bn.Box(), unlit(alpha_mode="blend", opacity=0.5), (-0.2, -0.3, 0.4))
    whole = [bn.render(scene, camera, passes=PASSES) for camera in cameras]
    monkeypatch.setattr(compute, "is_preferred", lambda device: in_compute)
    monkeypatch.setattr(plan, "_LARGEST_SHADED_SIDE", 37)
    monkeypatch.setattr(type(device.adapter), "is_cpu", False)
    for frame, expected in zip(bn.Renderer().render_views(scene, cameras, passes="annotations"), whole, strict=True):
        for each, other in zip(frame.annotations, expected.annotations, strict=True):
            assert (each.amodal_mask == other.amodal_mask).all() and (each.mask == other.mask).all()
            assert (each.bbox, each.amodal_bbox) == (other.bbox, other.amodal_bbox)


def test_names_labels_and_poses_are_those_of_the_moment_of_capture():
    scene, camera, poses = table(), camera_at(EYE), [bn.transform((x, 0, 0), rotate=(x, 40 * x, 0)) for x in range(3)]
    scene.objects[3].visible, scene.ground = False, True

    def steps():
        for number, pose in enumerate(poses):
            scene.groups[0].transform, scene.groups[0].name = pose, f"pair {number}"
            yield scene, camera

    frames = pickle.loads(pickle.dumps(list(bn.Renderer().render_frames(steps(), passes=PASSES))))
    for number, frame in enumerate(frames):
        found = [(each.instance, each.label, each.name) for each in frame.annotations]
        assert found == [(1, 0, "floor"), (2, 3, f"pair {number}"), (4, 0, "cone")]
        assert np.allclose(camera.world_from_camera @ AXES @ frame.annotations[1].camera_from_object, poses[number])


def test_an_empty_scene_has_none_and_they_are_no_picture(tmp_path):
    frame = bn.render(bn.Scene(), camera_at(EYE), passes=PASSES)
    assert frame.annotations == [] and "80×60" in repr(frame)
    with pytest.raises(BurnishError, match="no picture"):
        frame.save(tmp_path / "a.npy", "annotations")


@pytest.mark.parametrize(
    "lens, focal", [("pinhole", 15), ("barrel", 45), ("rational", 300), ("fisheye", 22), ("orthographic", 0)]
)
def test_the_rectangles_hold_every_point_of_their_boxes(lens, focal):
    rng = np.random.default_rng(0)
    camera = camera_at(EYE, lens, focal=focal)
    centres, reaches = rng.normal(0, 3, (1000, 3)), rng.uniform(0, 1, (1000, 1)) * rng.uniform(0, 1.3, (1000, 3))
    points = centres + reaches * rng.uniform(-2, 2, (200, 1, 3)).clip(-1, 1)
    pixels = projected(camera, points, (800, 600)) + 0.5
    cosines = (points - camera.eye) @ -camera.world_from_camera[:3, 2] / np.linalg.norm(points - camera.eye, axis=2)
    is_seen = ((pixels > 0) & (pixels < (800, 600))).all(2) & (cosines > (-0.8 if camera.fisheye else 0.1))
    low, high = _pixel_bounds(camera, (800, 600), centres - reaches, centres + reaches).swapaxes(1, 2)
    assert is_seen.sum() > 500 and ((pixels > low) & (pixels < high))[is_seen].all()
