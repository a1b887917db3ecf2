"""Positions, triangles and labels, through every lens."""

import numpy as np
import pytest
from truth_scenes import AXES, LENSES, SIZE, camera_at, pixels_of, placements, projected, surface_points, table, unlit

import burnish as bn

PASSES = ["id", "instance", "label", "position", "face_normal", "uv", "triangle", "barycentric", "depth", "distance"]
EYE = np.array([1, 1.5, 3])


@pytest.mark.parametrize(
    "lens, quality",
    [*((lens, "default") for lens in (*LENSES, "orthographic")), ("barrel", "draft"), ("fisheye", "high")],
)
def test_the_passes_describe_the_point_at_each_pixels_centre(lens, quality):
    scene, camera = table(), camera_at(EYE, lens)
    frame = bn.render(scene, camera, size=SIZE, passes=PASSES, quality=quality)
    seen = frame.id > 0
    assert set(frame.id.flat) == {0, 1, 2, 3, 4, 5}
    assert np.abs(projected(camera, frame.position[seen]) - pixels_of(seen)).max() < 0.01
    assert np.abs(surface_points(frame, placements(scene)) - frame.position)[seen].max() < 1e-5
    offsets = frame.position[seen] - camera.eye
    assert np.allclose(frame.depth[seen], offsets @ -camera.world_from_camera[:3, 2], atol=1e-3)
    assert camera.is_orthographic or np.allclose(frame.distance[seen], np.linalg.norm(offsets, axis=1), atol=1e-3)
    assert (frame.instance == np.array([0, 1, 2, 2, 3, 4])[frame.id]).all()
    assert (frame.label == np.array([0, 0, 3, 3, 7, 0])[frame.id]).all()
    assert not any(frame.passes[name][~seen].any() for name in PASSES)
    for number, item in enumerate(scene.objects, 1):
        own = frame.id == number
        rows = item.mesh.indices[frame.triangle[own] - 1]
        assert np.allclose(
            np.einsum("pc,pcx->px", frame.barycentric[own], item.mesh.uvs[rows]), frame.uv[own], atol=1e-5
        )
        a, b, c = (item.mesh.positions[rows] @ item.transform[:3, :3].T).swapaxes(0, 1)
        normals = np.cross(b - a, c - a) * np.linalg.det(item.transform)
        assert np.allclose(normals / np.linalg.norm(normals, axis=1)[:, None], frame.face_normal[own], atol=1e-4)


@pytest.mark.parametrize("lens", ["barrel", "rational", "fisheye"])
def test_opencv_projects_positions_to_their_pixels(lens):
    cv2 = pytest.importorskip("cv2")
    camera = camera_at(EYE, lens)
    frame = bn.render(table(), camera, passes=PASSES)
    extrinsics, seen = np.linalg.inv(camera.world_from_camera @ AXES), frame.id > 0
    k = camera.k - [[0, 0, 0.5], [0, 0, 0.5], [0, 0, 0]]
    project = cv2.fisheye.projectPoints if camera.fisheye else cv2.projectPoints
    rotation, points = cv2.Rodrigues(extrinsics[:3, :3])[0], frame.position[seen][:, None].astype(float)
    pixels = project(points, rotation, extrinsics[:3, 3].copy(), k, np.array(camera.distortion))[0]
    assert np.abs(pixels[:, 0] - pixels_of(seen)).max() < 0.01


def test_triangles_are_the_users_where_the_renderer_split_vertices():
    ball = bn.Sphere(segments=10)
    mesh = bn.Mesh(ball.positions, ball.indices, uvs=np.abs(ball.uvs - 0.5), flat=True)
    assert len(mesh.with_tangents().positions) > len(mesh.positions)
    scene = bn.Scene()
    scene.add(mesh, bn.PbrMaterial(normal_map=np.full((2, 2, 3), 200, np.uint8)))
    frame = bn.render(scene, camera_at((0, 0.5, 1.5)), passes=PASSES)
    assert np.abs(surface_points(frame, placements(scene)) - frame.position)[frame.id > 0].max() < 1e-5


def test_a_fisheye_sees_behind_itself_and_leaves_no_corner_black():
    scene = bn.Scene()
    scene.add(bn.Box(size=4), unlit(double_sided=True))
    camera = camera_at((0.3, 0.2, 0.1), "fisheye", focal=22)
    frame = bn.render(scene, camera, passes=PASSES)
    assert frame.id.all() and frame.depth.min() < 0
    assert np.abs(projected(camera, frame.position[frame.id > 0]) - pixels_of(frame.id > 0)).max() < 0.01
