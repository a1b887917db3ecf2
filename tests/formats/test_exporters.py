"""What real exporters write in OBJ, PLY and STL beyond the plainest form of each."""

import struct

import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose
from simple_files import SQUARE, faces, ply, rows, triangles

import burnish as bn
from burnish.formats import load_model

CORNERS = "0 0 0\n1 0 0\n1 1 0\n0 1 0\n"
FACES = "property list uchar int vertex_indices"
RGB = [f"property uchar {name}" for name in ("red", "green", "blue")]
HALVES = [[[0, 0, 0], [1, 0, 0], [1, 1, 0]], [[0, 0, 0], [1, 1, 0], [0, 1, 0]]]
CLOUD = np.random.default_rng(0).random((40, 3))


def facet(corners):
    return f"facet normal 0 0 0\nouter loop\n{rows('vertex', corners)}endloop\nendfacet\n"


def binary_stl(header, count, *attributes):
    body = b"".join(
        struct.pack("<12x9fH", *np.ravel(half), word) for half, word in zip(HALVES, attributes, strict=True)
    )
    return header.ljust(80) + struct.pack("<I", count) + body


def square_ply(body, *more):
    return ply("ascii", "element vertex 4", "XYZ", *(more or ("element face 2", FACES))) + CORNERS + body


SQUARES = {
    "capitals.obj": SQUARE.upper() + "F 1 2 3 4\n",
    "floats.obj": SQUARE + "f 1.000e+00 2.0 3.0 4.0\n",
    "columns.obj": SQUARE + "f  1/ 1  2/ 2  3/ 3\nf 1 /1 3 /3 4 /1\n",
    "slashes.obj": SQUARE + "f 1/ 2/ 3/\n\ffo 1/1/ 3/3/ 4/1/\n",
    "fortran.obj": "v 0 0 0\nv 0.1D+01 0 0\nv 1 10.d-1 0\nv 0 1 0\nf 1 2 3 4\n",
    "weights.obj": CORNERS.replace("\n", " 1\nv ").join(["v ", "0 0 0\nf 1 2 3 4\n"]),
    "folder.obj": f"# saved in C:\\art\\\n{SQUARE}lod 1\nf 1 2 \\ \n3 4\n\x1a",
    "joined.obj": f"{SQUARE}f 1 2 3\n\ufeff{SQUARE}f 5 7 8\n",
    "terminated.obj": f"# Exporter 1.0\0\r\n{SQUARE}g Box01\0\nf 1 2 3 4\n",
    "wrapped.ply": square_ply("3\n0 1 2\n3\n0 2 3\n"),
    "remarks.ply": square_ply("comment faces\n3 0 1 2 # first\n\n3 0 2 3\n\0"),
    "strips.ply": square_ply("4 1 2 0 3\n", "element tristrips 1", "property list int int vertex_indices"),
    "names.ply": square_ply("4 0 1 2 3 7 8 9\n", "element face 1", FACES, *["property float scan angle"] * 3),
    "vertex.stl": f"solid vertex 1 2 3\n{facet(HALVES[0])}endsolid\nsolid b\n{facet(HALVES[1])}endsolid b\n; done\n",
    "one line.stl": f"solid a\n{facet(HALVES[0])}{facet(HALVES[1])}endsolid".replace("\n", " "),
    "quad.stl": f"solid\n{facet([*HALVES[0], HALVES[1][2]])}endsolid\n\0\0\0",
    "padded.stl": binary_stl(b"solid", 2, 0x2020, 0x2020) + bytes(300),
}


@pytest.mark.parametrize("name", SQUARES)
def test_spellings_of_a_square(load_bytes, name):
    (item,) = load_bytes(name, SQUARES[name], strict=True).objects
    assert [sorted(each) for each in triangles(item).tolist()] == [sorted(half) for half in HALVES]
    assert (item.mesh.normals == (0, 0, 1)).all() and item.mesh.colors is None


@pytest.mark.parametrize(
    ("name", "data", "said"),
    [
        ("a.obj", f"{SQUARE}vn -1.#IND00 1.#QNAN0 -nan(ind)\nf 1//1 2//1 3//2 4//2\n", "normals are zero or NaN"),
        ("a.obj", f"{SQUARE}vt 1.#QNAN 0\nf 1/1 2/2 3/3 4/5\n", "uvs are NaN"),
        ("a.obj", f"{SQUARE}v nan 0 0\nf 1 2 3 4\n", "1 unused vertices are NaN"),
        ("a.obj", f"{SQUARE}f 1 2 3 4\ncstype bspline\nsurf 0 1 0 1 1 2 3 4\nend\n", "NURBS"),
        ("a.obj", SQUARE + rows("v", CLOUD) + "f 1 2 3\nf 1 3 4", "no face uses 40"),
        ("a.ply", square_ply("3 0 1 2 9 9\n3 0 2 3\n"), "1 face rows, from line 14 on, are longer"),
        (
            "a.ply",
            square_ply(f"4 0 1 2 3 12{' 1 0 0' * 4}\n", "element face 1", FACES, "property list uchar float color"),
            "colours on the corners",
        ),
        ("a.stl", binary_stl(b"", 0, 0, 0), "all are read"),
    ],
)
def test_flawed_squares_load_with_the_cause(load_bytes, name, data, said):
    scene = load_bytes(name, data)
    assert triangles(scene.objects[0]).tolist() == HALVES
    assert len(scene.warnings) == 1 and said in scene.warnings[0]


@pytest.mark.parametrize(
    ("name", "data", "said"),
    [
        ("a.obj", f"{SQUARE}cstype bspline\nsurf 0 1 0 1 1 2 3 4\nend\n", "NURBS.*polygon mesh"),
        ("a.obj", f"{SQUARE}f 1 2 3\n\0\0\0\0\nf 1 3 4\n", "binary"),
        ("a.obj", f"{SQUARE}f 0 1 2\n", "OBJ counts from 1"),
        ("a.obj", f"{SQUARE}f 1 2 2.5\n", "line 10: 2.5 is not a whole number"),
        ("a.ply", square_ply("3 0 1\n3 0 2 3 1\n"), "line 14 is cut short"),
        ("a.ply", square_ply("0.5 0 0\n3 0 1 2\n3 0 2 3\n"), "line 14 .*header's counts"),
        ("a.ply", square_ply("").encode("utf-16"), "UTF-16"),
        ("a.ply", ply("ascii", "element vertex 1", "property uint packed_position") + "1", "Gaussian splats"),
        ("a.ply", ply("ascii", "element vertex 1", "XYZ", "obj_info") + "nan 0 0", "all of its points are NaN"),
    ],
)
def test_refusals_name_the_cause(load_bytes, name, data, said):
    with pytest.raises(bn.BurnishError, match=said):
        load_bytes(name, data)


def point_ply(values, *properties):
    return ply("ascii", "element vertex 1", "XYZ", *properties) + f"0 0 0 {values}\n"


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("zbrush.obj", "v 0 0 0\n#MRGB ffff0000\np 1\n"),
        ("weight.obj", "v 0 0 0 1 1 0 0\np 1\n"),
        ("pcl.ply", point_ply(repr(np.uint32(0xFF0000).view(np.float32).item()), "property float rgb")),
        ("packed.ply", point_ply(0xFFFF0000, "property uint rgba")),
        ("splat.ply", point_ply("1.7725 -2 -2", *(f"property float f_dc_{n}" for n in range(3)))),
        (
            "open3d.ply",
            square_ply("0 1 255 0 0\n", "element edge 1", "property int vertex1", "property int vertex2", *RGB),
        ),
        ("viscam.stl", binary_stl(b"", 2, 0xFC00, 0xFC00)),
        ("magics.stl", binary_stl(b"COLOR=\xff\0\0\xff", 2, 0x001F, 0x8000)),
        ("meshlab.stl", binary_stl(b"COLOR=\x7f\x7f\x7f ", 2, 0x801F, 0x801F)),
    ],
    ids=lambda value: value if len(value) < 12 else "",
)
def test_spellings_of_red(load_bytes, name, data):
    assert_allclose(np.unique(load_bytes(name, data).objects[0].mesh.colors, axis=0), [[1, 0, 0]], atol=1e-4)


def test_groups_of_one_name_in_two_objects_stay_apart(load_bytes):
    assert len(load_bytes("a.obj", f"{SQUARE}o a\ng default\nf 1 2 3\no b\ng default\nf 1 3 4\n").objects) == 2


@pytest.mark.parametrize("kind", ["obj", "ply", "trimesh"])
def test_nan_points_are_left_out_of_a_cloud(load_bytes, kind):
    points = np.column_stack([CLOUD, CLOUD > 0.5])
    points[::10, 1] = np.nan
    header = ply("ascii", "element vertex 40", "XYZ", *(each.replace("uchar", "float") for each in RGB))
    if kind == "trimesh":
        scene = load_model(trimesh.PointCloud(points[:, :3], np.uint8(points[:, 3:] * 255)))
    else:
        scene = load_bytes(f"a.{kind}", rows("v", points).rstrip() if kind == "obj" else header + rows("", points))
    mesh = scene.objects[0].mesh
    assert len(mesh.positions) == 36 and "4 points are NaN" in scene.warnings[-1]
    assert_allclose(mesh.colors, mesh.positions > 0.5, atol=1e-6)


@pytest.mark.parametrize("kind", ["obj", "ply", "binary.ply", "stl", "trimesh"])
def test_map_coordinates_keep_their_millimetres(load_bytes, kind):
    points, table = CLOUD[:39] + np.array([500_000, 4_500_000, 100]), np.arange(39).reshape(-1, 3)
    header = "element vertex 39", "XYZ", "element face 13", FACES
    data = {
        "obj": rows("v", points) + faces(table),
        "ply": ply("ascii", *header) + rows("", points) + rows("3", table),
        "binary.ply": ply("binary_little_endian", *header).replace("float", "double").encode()
        + points.tobytes()
        + b"".join(struct.pack("<B3i", 3, *row) for row in table),
        "stl": f"solid\n{''.join(map(facet, points[table]))}endsolid",
    }
    scene = load_bytes(f"a.{kind}", data[kind]) if kind in data else load_model(trimesh.Trimesh(points, table))
    mesh = scene.objects[0].mesh
    assert_allclose(mesh.origin + mesh.offsets[mesh.indices], points[table], rtol=0, atol=1e-6)


@pytest.mark.parametrize(
    ("kinds", "first", "second", "alphas"),
    [
        ("uchar uchar uchar", "255 0 0", "256 0 0", None),
        ("float float float", "255 0 0", "255.3 0 0", None),
        ("float float float", "1 0 0", "2.5 0 0", None),
        ("ushort ushort ushort", "65535 0 0", "65535 0 0", None),
        ("uchar uchar uchar float", "255 0 0 1", "255 0 0 0.2", [1, 0.2]),
        ("uchar uchar uchar uchar", "255 0 0 1", "255 0 0 1", None),
        ("float float float uchar", "1 0 0 255", "1 0 0 51", [1, 0.2]),
    ],
)
def test_colours_and_alpha_are_each_read_on_their_own_scale(load_bytes, kinds, first, second, alphas):
    names = zip(kinds.split(), ("red", "green", "blue", "alpha"), strict=False)
    header = ply("ascii", "element vertex 2", "XYZ", *(f"property {kind} {name}" for kind, name in names))
    colors = load_bytes("a.ply", f"{header}0 0 0 {first}\n1 0 0 {second}\n").objects[0].mesh.colors
    assert_allclose(colors, [[1, 0, 0, alpha] for alpha in alphas] if alphas else [[1, 0, 0]] * 2, atol=1e-6)


def test_packed_colours_that_are_all_dark(load_bytes):
    header = ply("binary_little_endian", "element vertex 1", "XYZ", "property float rgb").encode()
    mesh = load_bytes("a.ply", header + struct.pack("<3fI", 0, 0, 0, 0xFF00FF00)).objects[0].mesh
    assert mesh.colors.tolist() == [[0, 1, 0]]


@pytest.mark.parametrize(
    "header", [b"glTF to STL", b"<header>", "\ufeffPart".encode("utf-16-le"), b"solid facet normal"]
)
def test_a_binary_stl_may_start_with_anything(load_bytes, header):
    assert_allclose(triangles(load_bytes("a.stl", binary_stl(header, 2, 0, 0)).objects[0]), HALVES)


@pytest.mark.parametrize("start", ["; Exported\nsolid a\n", "solid a".ljust(90, "\0") + "\n"])
def test_a_text_stl_is_known_by_its_facets(load_bytes, start):
    assert_allclose(
        triangles(load_bytes("a.stl", f"{start}{facet(HALVES[0])}{facet(HALVES[1])}endsolid").objects[0]), HALVES
    )
