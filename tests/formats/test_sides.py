"""Twin faces, normals against the winding, and lines that trace faces."""

import numpy as np
import pytest
import trimesh
from simple_files import SQUARE, faces, rows

import burnish as bn
from burnish.formats import load_model

BALL = trimesh.creation.icosphere(2)
LONE = np.eye(3) + 2


def outwardness(mesh):
    """How far each face's winding, and each corner's normal, points away from the origin."""
    a, b, c = corners = mesh.positions[mesh.indices.T]
    return np.sign((np.cross(b - a, c - a) * a).sum(1)), (mesh.normals[mesh.indices.T] * corners).sum(-1)


@pytest.mark.parametrize("kind", ["obj", "ply", "stl", "trimesh"])
def test_twins_are_one_sided_and_smooth(load_bytes, kind):
    both = np.stack([BALL.triangles, BALL.triangles[:, [1, 0, 2]]], 1).reshape(-1, 3)
    model = trimesh.Trimesh(np.vstack([both, LONE, LONE]), np.arange(len(both) + 6).reshape(-1, 3))
    mesh = (
        (load_model(model) if kind == "trimesh" else load_bytes(f"a.{kind}", model.export(file_type=kind)))
        .objects[0]
        .mesh
    )
    assert mesh.one_sided.tolist() == [True] * 640 + [False] * 2
    winding, normals = outwardness(mesh)
    assert kind == "stl" or (winding * normals)[:, :640].min() > 0.999


@pytest.mark.parametrize(
    ("start", "form"), [("s 1\n", "{0}"), (rows("vn", BALL.vertices), "{0}//{0}")], ids=["s", "vn"]
)
@pytest.mark.parametrize("between", ["", "g back\n"])
def test_twins_that_share_vertices_each_get_their_own_normals(load_bytes, start, form, between):
    text = rows("v", BALL.vertices) + start + faces(BALL.faces, form) + between + faces(BALL.faces[:, ::-1], form)
    meshes = [item.mesh for item in load_bytes("a.obj", text).objects]
    assert sum(outwardness(mesh)[0].sum() for mesh in meshes) == 0
    assert all(mesh.one_sided.all() and np.multiply(*outwardness(mesh)).min() > 0.999 for mesh in meshes)


@pytest.mark.parametrize("size", [4, 5, 9])
def test_twin_polygons_from_any_corner(load_bytes, size):
    rng, order = np.random.default_rng(size), np.arange(size)
    star = np.column_stack([np.cos(order * 6.28 / size), np.sin(order * 6.28 / size), rng.random(size) / 9])
    star *= rng.uniform(0.2, 1, (size, 1))
    for shift in order:
        text = rows("v", star) * 2 + faces([order]) + "g back\n" + faces([np.roll(order[::-1], shift) + size])
        assert [item.mesh.one_sided.sum() for item in load_bytes("a.obj", text).objects] == [size - 2] * 2


def test_a_small_part_finds_its_twins_in_a_large_one(load_bytes):
    text = rows("v", [*LONE, *(np.eye(3) / 1000 + 0.3)]) + "f 1 2 3\nf 4 5 6\ng knob\nf 6 5 4\n"
    assert [item.mesh.one_sided.tolist() for item in load_bytes("a.obj", text).objects] == [[False, True], [True]]


@pytest.mark.parametrize(("reversed_faces", "sign"), [(slice(None), 1), (slice(0), -1), (slice(0, None, 7), 1)])
def test_normals_and_winding_both_end_up_outward(load_bytes, reversed_faces, sign):
    table = BALL.faces.copy()
    table[reversed_faces] = table[reversed_faces, ::-1]
    scene = load_bytes("a.obj", rows("v", BALL.vertices) + rows("vn", sign * BALL.vertices) + faces(table, "{0}//{0}"))
    assert min(each.min() for each in outwardness(scene.objects[0].mesh)) > 0.999
    assert "disagree" in scene.warnings[0]


def test_only_lines_that_trace_faces_are_left_out(load_bytes):
    more = "v 2 0 0\nv 0.3 0 0\nv 0 0 0\nv 0 0 5\nv 3 0 0\nf 1 2 3 4\nf 2 5 3\n"
    text = f"{SQUARE}{more}l 1 2 3\nl 7 4\nl 1 6\nl 1 5\nl 1 8\nl 5 9\n"
    scene = load_bytes("a.obj", text)
    wires = scene.objects[1].mesh
    assert wires.positions[wires.indices[:, 1]].tolist() == [[0, 0, 5], [3, 0, 0]]
    assert "5 of its lines" in scene.warnings[0] and "--edges" in scene.warnings[0]
    assert len(load_bytes("a.obj", text, edges=True, strict=True).objects[1].mesh.indices) == 7


def test_each_twin_shows_from_its_own_side(load_bytes, tmp_path):
    (tmp_path / "a.mtl").write_text("newmtl front\nKd 1 0 0\nnewmtl back\nKd 0 0 1\n")
    scene = load_bytes("a.obj", f"mtllib a.mtl\n{SQUARE}usemtl back\nf 4 3 2 1\nusemtl front\nf 1 2 3 4\n")
    for z, wanted in ((1, 2), (-1, 1)):
        camera = bn.Camera.look_at((0.5, 0.5, z), (0.5, 0.5, 0))
        assert (bn.render(scene, camera, size=8, passes=["id"]).id == wanted).all()


@pytest.mark.parametrize("kind", ["obj", "ply", "stl", "glb"])
@pytest.mark.parametrize("bend", [0, 0.1])
def test_twins_that_are_cut_along_different_diagonals(load_bytes, kind, bend):
    rng, (x, y) = np.random.default_rng(1), np.mgrid[:4, :4].reshape(2, -1)
    grid = np.column_stack([x, y, bend * rng.random(16)])
    quads = np.array([0, 1, 4, 5, 10])[:, None] + [0, 4, 5, 1]  # four together, and one that touches a corner
    lone = [[2, 6, 7], [2, 7, 3]]
    table = np.vstack([quads[:, [0, 1, 2]], quads[:, [0, 2, 3]], quads[:, [3, 1, 0]], quads[:, [3, 2, 1]], lone])
    order = rng.permutation(len(table))
    model = trimesh.Trimesh(grid, table[order], process=False)
    model.visual = trimesh.visual.TextureVisuals(material=trimesh.visual.material.PBRMaterial(doubleSided=True))
    written = rows("v", grid) + faces(table[order]) if kind == "obj" else model.export(file_type=kind)
    assert load_bytes(f"a.{kind}", written).objects[0].mesh.one_sided.tolist() == (order < 20).tolist()


def test_a_polygon_that_is_fanned_from_another_corner_on_its_back(load_bytes):
    turns = np.arange(7) * 0.89
    fan = np.array([[0, corner, corner + 1] for corner in range(1, 6)])
    outline = rows("v", np.column_stack([np.cos(turns), np.sin(turns), 0 * turns]))
    scene = load_bytes("a.obj", outline + faces(fan) + "g back\n" + faces((fan[:, ::-1] + 3) % 7))
    assert [item.mesh.one_sided.sum() for item in scene.objects] == [5, 5]


@pytest.mark.parametrize(
    "solid",
    [
        trimesh.creation.cone(1, 0.05),
        trimesh.Trimesh([(0, 0, 0), *np.eye(3)], [(0, 2, 1), (0, 1, 3), (0, 3, 2), (1, 2, 3)]),
        trimesh.creation.box(),
    ],
)
def test_the_halves_of_a_solid_are_not_twins(solid):
    assert load_model(solid).objects[0].mesh.one_sided is None
