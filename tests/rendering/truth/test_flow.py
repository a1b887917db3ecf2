import copy

import numpy as np
import pytest
from truth_scenes import SIZE, camera_at, pixels_of, placements, projected, surface_points, table, unlit

import burnish as bn
from burnish.errors import BurnishError

PASSES = ["id", "triangle", "barycentric", "flow", "backward_flow"]


def assert_flows_reach(frames, placed):
    """`placed` has, for each frame, the (mesh, transform) or None of each of the first frame's objects."""
    for index, frame in enumerate(frames):
        for flow, other in ((frame.flow, index + 1), (frame.backward_flow, index - 1)):
            if not 0 <= other < len(frames):
                assert not flow.any()
                continue
            points = surface_points(frame, placed[other])
            found = ~np.isnan(points[..., 0])
            expected = projected(frames[other].camera, points[found]) - pixels_of(found)
            assert np.abs(flow[found] - expected).max() < 0.02 and np.abs(expected).max() > 1
            assert not flow[~found].any()


@pytest.mark.parametrize("is_cpu", [True, False], ids=["one by one", "in a batch"])
def test_flow_of_a_moving_camera_through_any_lenses(device, monkeypatch, is_cpu):
    monkeypatch.setattr(type(device.adapter), "is_cpu", is_cpu)
    scene, lenses = table(), ["pinhole", "pinhole", "orthographic", "barrel", "fisheye"]
    cameras = [camera_at((1 + 0.3 * step, 2.5, 4), lens) for step, lens in enumerate(lenses)]
    frames = list(bn.Renderer().render_views(scene, cameras, size=SIZE, passes=PASSES))
    assert_flows_reach(frames, [placements(scene)] * len(frames))


@pytest.mark.parametrize("at", [(0, 0, 0), (4e6, 0, -7e6)])
def test_flow_of_objects_that_move_deform_and_hide(at):
    rng, scene, placed = np.random.default_rng(0), table(at), []
    _, _, _, torus, cone = scene.objects
    torus.material = bn.PbrMaterial(normal_map=np.full((2, 2, 3), 200, np.uint8))

    def steps():
        for step in range(4):
            scene.groups[0].transform = bn.transform(np.add(at, (0.2 * step, 0, 0)), rotate=(0, 20 * step, 0))
            torus.mesh = torus.mesh.deformed(torus.mesh.positions + rng.normal(0, 0.02, torus.mesh.positions.shape))
            cone.mesh, cone.visible = bn.Mesh(cone.mesh.positions * 1.1, cone.mesh.indices), step != 2
            placed.append(placements(scene))
            yield scene, camera_at(np.add(at, (1, 2 + step // 2, 3)), target=at)

    frames = list(bn.Renderer().render_frames(steps(), passes=PASSES))
    assert_flows_reach(frames, placed)
    assert not frames[0].flow[frames[0].id == 1].any()  # neither the floor nor the camera moved


def test_flow_of_a_skin(corpus):
    fox, placed = bn.load(corpus / "models/Fox.glb"), []

    def steps():
        for time in (0.1, 0.2, 0.4):
            fox.pose("Run", time)
            placed.append(placements(fox))
            yield fox, camera_at((130, 70, 90), target=(0, 35, 0))

    assert_flows_reach(list(bn.Renderer().render_frames(steps(), passes=PASSES)), placed)


def test_objects_are_matched_by_identity_and_across_scenes_by_place():
    first, camera = table(), camera_at((1, 2, 3))
    second = copy.deepcopy(first)
    second.objects[3].transform = (0.5, 0, 0.5)
    second.objects[4].mesh = bn.Box()
    moved = placements(second)[:4]

    def steps():
        yield first, camera
        yield second, camera
        second.remove(second.objects[0])
        second.add(bn.Plane(size=7), unlit(), (0, -1, 0))
        yield second, camera

    one, two, _ = bn.Renderer().render_frames(steps(), passes=PASSES)
    found = (one.id > 0) & (one.id < 5)
    expected = projected(camera, surface_points(one, moved)[found]) - pixels_of(found)
    assert np.abs(one.flow[found] - expected).max() < 0.02 and not one.flow[one.id == 5].any()
    assert not two.flow.any()


def test_a_point_that_passes_behind_the_camera_has_none():
    cameras = camera_at((0, 1, 3)), camera_at((0, 1, 4), target=(0, 1, 9))
    assert not bn.Renderer().render_batch(table(), cameras, passes=PASSES).flow.any()


def test_a_single_frame_has_none():
    with pytest.raises(BurnishError, match="single frame"):
        bn.render(table(), passes=["rgba", "backward_flow"])
