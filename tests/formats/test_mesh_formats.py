"""OBJ with MTL, PLY, STL and trimesh objects. trimesh's exporters are the independent writer."""

import struct

import numpy as np
import pytest
import trimesh
from gltf_builder import encoded
from numpy.testing import assert_allclose
from PIL import Image
from simple_files import SQUARE, ply, triangles

import burnish as bn
from burnish.formats import load_model
from burnish.formats.polygons import triangulated

EXPORTS = {
    "a.obj": {"file_type": "obj"},
    "a.OBJ": {"file_type": "obj", "include_normals": True},
    "a.ply": {"file_type": "ply"},
    "text.PLY": {"file_type": "ply", "encoding": "ascii"},
    "a.stl": {"file_type": "stl"},
    "text.STL": {"file_type": "stl_ascii"},
}


def exported(name):
    data = trimesh.creation.icosphere(1).export(**EXPORTS[name])
    return data.encode() if isinstance(data, str) else data


@pytest.mark.parametrize("name", EXPORTS)
def test_another_programs_files(load_bytes, name):
    data = exported(name)
    saved = [data]
    if name not in ("a.ply", "a.stl"):
        saved += [b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n"), data.replace(b"\n", b"\r"), data.rstrip()]
        saved += [data.replace(b" ", b" \t").replace(b"\n", b" \n\n ")]
    for variant in saved:
        (item,) = load_bytes(name, variant, strict=True).objects
        assert_allclose(triangles(item), trimesh.creation.icosphere(1).triangles, atol=1e-6)


@pytest.mark.parametrize("name", EXPORTS)
def test_cut_files_are_refused(load_bytes, name):
    data = exported(name)
    # An OBJ that is cut between faces which have already used every vertex is a whole file.
    for length in range(100, int(len(data) * (0.65 if "obj" in name.lower() else 0.99)), 53):
        with pytest.raises(bn.BurnishError, match=f"{name}: .*(cut short|not a number)"):
            load_bytes(name, data[:length], strict=b"\n" in data[length - 1 : length + 1])


def test_up_z(load_bytes):
    scene = load_bytes("a.obj", "v 0 0 0\nv 1 2 0\nv 0 0 3\nf 1 2 3", up="Z")
    assert scene.bounds().tolist() == [[0, 0, -2], [1, 3, 0]]
    with pytest.raises(bn.BurnishError, match="unknown up 'x'"):
        load_bytes("a.obj", "", up="x")
    with pytest.raises(bn.BurnishError, match=r"unknown animation 'Run'. Allowed: none"):
        load_bytes("a.obj", SQUARE, animation="Run")


@pytest.mark.parametrize(
    "face", ["1 2 3 4", "1/1 2/2 3/3 4/4", "1//1 2//1 3//1 4//1", "-4/-4/-1 -3/-3/-1 \\\n-2/-2/-1 -1/-1/-1 # last"]
)
def test_obj_corner_forms(load_bytes, face):
    (item,) = load_bytes("a.obj", f"{SQUARE}f {face}\nv 9 9 9\nvt 9 9\n").objects
    assert triangles(item)[..., :2].tolist() == [[[0, 0], [1, 0], [1, 1]], [[0, 0], [1, 1], [0, 1]]]
    assert_allclose(item.mesh.normals, [[0, 0, 1]] * 4)
    if face.split()[0] in ("1/1", "-4/-4/-1"):
        assert_allclose(item.mesh.uvs, [0, 1] + item.mesh.positions[:, :2] * [1, -1])


def test_obj_groups_lines_points_and_colours(load_bytes):
    text = "v 0 0 0 1 0.5 0\nv 1 0 0\nv 0 1 0 0 0 1\no a b\nf 1 2 3\ng c\nf 3 2 1\nl 1 2 3\np 2\no a b\nf 2 3 1\n"
    objects = load_bytes("a.obj", text, strict=True, edges=True).objects
    assert [(item.name, item.mesh.mode, len(item.mesh.indices), item.material.unlit) for item in objects] == [
        ("a b", "triangles", 2, False),
        ("c", "triangles", 1, False),
        ("c", "lines", 2, True),
        ("c", "points", 1, True),
    ]
    assert_allclose(objects[2].mesh.colors, [[1, 0.214, 0], [1, 1, 1], [0, 0, 1]], atol=1e-3)


@pytest.mark.parametrize(
    ("before", "between", "height", "is_smooth"),
    [
        ("s 1", "", 1, True),
        ("s off", "", 0.1, False),
        ("s 1", "s 2", 0.1, False),
        ("", "", 0.1, True),
        ("", "", 1, False),
    ],
)
def test_obj_smoothing_groups_or_else_the_crease_angle(load_bytes, before, between, height, is_smooth):
    roof = f"v 0 {height} 0\nv 0 {height} 1\nv 1 0 0\nv -1 0 0\n{before}\nf 1 2 3\n{between}\nf 2 1 4\n"
    mesh = load_bytes("a.obj", roof).objects[0].mesh
    assert (abs(mesh.normals[mesh.indices[0, 0], 0]) < 1e-6 and not mesh.flat) == is_smooth


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("f 1 2 5", "line 11: vertex 5 is out of range: there are 4"),
        ("f 0 1 2", "line 11: vertex 0 is out of range"),
        ("f 1/1 2/-9 3/3", "line 11: UV -9 is out of range"),
        ("f 1 2 x", "line 11: 'x' is not a number"),
        ("v 1,5 0 0", "line 11: '1,5' is not a number; decimals need a point"),
        ("v 1 2", "line 11 is cut short"),
        ("v nan 0 0\nf 1 2 5", "vertex 4 is NaN"),
        ("f 1/1 2/2 3", "cut short inside line 11"),
    ],
)
def test_obj_errors_name_the_line(load_bytes, line, message):
    with pytest.raises(bn.BurnishError, match=f"a.obj: .*{message}"):
        load_bytes("a.obj", f"{SQUARE}f 1 2 3\n{line}")


def test_a_long_obj_keeps_its_relative_indices_and_line_numbers(load_bytes):
    text = "".join(f"v {n} 0 0\nv {n} 1 0\n  v {n} 0 1\nf -3 -2 -1\n" for n in range(9000))
    assert triangles(load_bytes("a.obj", text).objects[0])[:, 2, 0].tolist() == list(range(9000))
    with pytest.raises(bn.BurnishError, match="line 36002: vertex 27001 is out of range"):
        load_bytes("a.obj", f"{text}f 1 2 3\nf 1 2 27001\n")


def test_concave_polygons_are_covered_exactly():
    rng = np.random.default_rng(3)
    for size in [4, 4, 4, 5, 6, 9, 30, 200] * 5:
        angles = (np.arange(size) + rng.random(size) * 0.9) * 2 * np.pi / size
        star = rng.uniform(0.1, 1, size)[:, None] * np.column_stack([np.cos(angles), np.sin(angles), 0 * angles])
        points = star @ np.linalg.qr(rng.normal(size=(3, 3)))[0]
        corners, _ = triangulated(points, np.arange(size), np.array([size]))
        a, b, c = points[corners.T]
        area = np.linalg.norm(np.cross(points, np.roll(points, -1, 0)).sum(0))
        assert np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() == pytest.approx(area)


def test_a_missing_library_warns_and_one_outside_is_refused(load_bytes):
    text = f"{SQUARE}usemtl oak\nf 1 2 3\n"
    assert "'gone.mtl' is missing" in load_bytes("a.obj", f"mtllib gone.mtl\n{text}").warnings[0]
    with pytest.raises(bn.BurnishError, match="--allow-outside"):
        load_bytes("a.obj", f"mtllib ../other.mtl\n{text}")


@pytest.mark.parametrize(
    ("kind", "color"), [("uchar", "255 128 0"), ("float", "1 0.502 0"), ("ushort", "65535 32896 0")]
)
def test_a_ply_point_cloud_with_srgb_colours(load_bytes, kind, color):
    header = ply("ascii", "element vertex 2", "XYZ", *(f"property {kind} {name}" for name in ("red", "green", "blue")))
    (item,) = load_bytes("a.ply", f"{header}0 0 0 {color}\n1 2 3 {color}\n").objects
    assert (item.mesh.mode, item.material.unlit, item.material.base_color) == ("points", True, (1, 1, 1))
    assert_allclose(item.mesh.colors, [[1, 0.216, 0]] * 2, atol=1e-3)


def test_big_endian_ply_with_mixed_polygons_and_face_colours(load_bytes):
    faces = ["element face 2", "property list uchar int vertex_index", *(f"property uchar {c}" for c in "rgb")]
    body = struct.pack(">12f", 0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0)
    body += struct.pack(">B3i3B", 3, 2, 1, 0, 255, 0, 0) + struct.pack(">B4i3B", 4, 0, 1, 2, 3, 0, 0, 255)
    header = ply("binary_big_endian", "element vertex 4", "XYZ", *faces).encode()
    mesh = load_bytes("a.ply", header + body).objects[0].mesh
    assert mesh.colors[mesh.indices].mean(1).tolist() == [[1, 0, 0], [0, 0, 1], [0, 0, 1]]
    with pytest.raises(bn.BurnishError, match="cut short: it ends inside its 4,000,000,000 vertex rows"):
        load_bytes("a.ply", header.replace(b"vertex 4", b"vertex 4000000000") + body)


def test_a_ply_with_meshlabs_texture(load_bytes, tmp_path):
    (tmp_path / "my skin.png").write_bytes(encoded([[5]]))
    lists = ["property list uchar int vertex_indices", "property list uchar float texcoord"]
    header = ply("ascii", "comment TextureFile my skin.png", "element vertex 3", "XYZ", "element face 1", *lists)
    (item,) = load_bytes("a.ply", f"{header}0 0 0\n1 0 0\n0 1 0\n3 0 1 2 6 0 0 1 0 0 0.25\n").objects
    assert (item.material.base_color_map.pixels.item(), item.mesh.uvs.tolist()) == (5, [[0, 1], [1, 1], [0, 0.75]])
    with pytest.raises(bn.BurnishError, match="index 3 is out of range"):
        load_bytes("a.ply", f"{header}0 0 0\n1 0 0\n0 1 0\n3 0 1 3 0\n")


def test_a_binary_stl_that_starts_with_solid(load_bytes):
    (item,) = load_bytes("a.stl", b"solid part".ljust(80) + exported("a.stl")[80:]).objects
    assert (len(item.mesh.indices), item.mesh.flat) == (80, True)


def test_trimesh_keeps_edges_and_smooths_curves():
    mesh = load_model(trimesh.creation.cylinder(1, 1)).objects[0].mesh
    on_cap = np.abs(mesh.normals[:, 2]) > 0.5
    assert_allclose(np.abs(mesh.normals[on_cap]), [[0, 0, 1]] * 66, atol=1e-6)
    assert_allclose(mesh.normals[~on_cap], mesh.positions[~on_cap] * [1, 1, 0], atol=1e-5)


def test_a_trimesh_scene():
    box = trimesh.creation.box()
    box.visual.face_colors = [255, 0, 0, 255]
    paint = trimesh.visual.material.PBRMaterial(baseColorTexture=Image.new("RGB", (2, 2), "blue"), metallicFactor=0)
    panel = trimesh.Trimesh(np.eye(3), [[0, 1, 2]], visual=trimesh.visual.TextureVisuals(np.eye(3, 2), paint))
    panel.visual.vertex_attributes["color"] = np.uint8([[51, 51, 51, 255]] * 3)
    model = trimesh.Scene({"box": box, "panel": panel, "dust": trimesh.PointCloud(np.eye(3), [[0, 255, 0, 255]] * 3)})
    model.graph.update("twin", geometry="box", matrix=bn.transform(translate=(5, 0, 0)))
    scene = bn.load(model)
    named = {item.name: item for item in scene.objects}
    assert named["twin"].mesh is named["box"].mesh
    assert (scene.bounds()[1, 0], scene.environment is not None) == (5.5, True)
    assert (named["box"].mesh.colors[0].tolist(), named["dust"].mesh.colors[0].tolist()) == ([1, 0, 0], [0, 1, 0])
    assert named["panel"].material.base_color_map.pixels[0, 0].tolist() == [0, 0, 255]
    assert named["panel"].mesh.uvs.tolist() == [[1, 1], [0, 0], [0, 1]]
    assert_allclose(named["panel"].mesh.colors, [[0.2, 0.2, 0.2, 1]] * 3)
