"""Accessors, primitive modes, compression and the node hierarchy."""

import DracoPy
import meshopt
import numpy as np
import pytest
from gltf_builder import QUAD, QUAD_INDICES, QUAD_UVS, TRIANGLE, colored
from numpy.testing import assert_allclose, assert_array_equal

import burnish as bn

QUARTER_TURN_Z = [0, 0, 0.5**0.5, 0.5**0.5]


@pytest.mark.parametrize("name", ["a.glb", "a.gltf", "A.GLB", "A.glTF"])
def test_a_bare_triangle_is_flat_with_the_default_material(gltf, load, name):
    gltf.shape()
    scene = load(name)
    (item,) = scene.objects
    assert_array_equal(item.mesh.positions, TRIANGLE)
    assert item.mesh.flat
    material = item.material
    assert (material.base_color, material.metallic, material.roughness) == ((1, 1, 1), 1, 1)
    assert (material.coverage, material.double_sided, scene.warnings) == ("opaque", False, [])


@pytest.mark.parametrize(
    ("mode", "kind", "expected"),
    [
        (0, "points", [[0], [1], [2], [3]]),
        (1, "lines", [[0, 1], [2, 3]]),
        (2, "lines", [[0, 1], [1, 2], [2, 3], [3, 0]]),
        (3, "lines", [[0, 1], [1, 2], [2, 3]]),
        (5, "triangles", [[0, 1, 2], [1, 3, 2]]),
        (6, "triangles", [[1, 2, 0], [2, 3, 0]]),
    ],
)
def test_primitive_modes(gltf, load, mode, kind, expected):
    gltf.shape(QUAD, mode=mode)
    (item,) = load().objects
    assert (item.mesh.mode, item.mesh.indices.tolist(), item.material.unlit) == (kind, expected, kind != "triangles")


def test_points_with_normals_are_lit(gltf, load):
    gltf.shape(mode=0, NORMAL=[[0, 0, 1]] * 3)
    assert not load().objects[0].material.unlit


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.uint32])
def test_index_types(gltf, load, dtype):
    gltf.shape(QUAD, QUAD_INDICES.astype(dtype))
    assert_array_equal(load().objects[0].mesh.indices.ravel(), QUAD_INDICES)


def test_interleaved_attributes_whose_last_padding_is_absent(gltf, load):
    rows = np.zeros(4, [("position", "f4", 3), ("uv", "u2", 2), ("color", "u1", 3), ("padding", "u1")])
    rows["position"], rows["uv"], rows["color"] = QUAD, QUAD_UVS * 65535, [255, 51, 0]
    view = gltf.view(rows.tobytes()[:-1], byteStride=20)
    gltf.shape(
        gltf.describe(rows["position"], bufferView=view),
        QUAD_INDICES,
        TEXCOORD_0=gltf.describe(rows["uv"], bufferView=view, byteOffset=12, normalized=True),
        COLOR_0=gltf.describe(rows["color"], bufferView=view, byteOffset=16, normalized=True),
    )
    mesh = load().objects[0].mesh
    assert_array_equal(mesh.positions, QUAD)
    assert_array_equal(mesh.uvs, QUAD_UVS)
    assert_allclose(mesh.colors, [[1, 0.2, 0]] * 4)


@pytest.mark.parametrize("dtype", [np.int8, np.uint8, np.int16, np.uint16])
@pytest.mark.parametrize("normalized", [False, True])
def test_quantized_positions(gltf, load, dtype, normalized):
    low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
    gltf.shape(gltf.accessor(np.array([[low, 0, 0], [high, 0, 0], [0, high, 0]], dtype), normalized=normalized))
    expected = [-1 if low else 0, 1, 0] if normalized else [low, high, 0]
    assert load().objects[0].mesh.positions[:, 0].tolist() == expected


@pytest.mark.parametrize("has_base", [False, True])
def test_sparse_accessors(gltf, load, has_base):
    sparse = {
        "count": 2,
        "indices": {"bufferView": gltf.view(bytes([9, 1, 2])), "byteOffset": 1, "componentType": 5121},
        "values": {"bufferView": gltf.view((5 * TRIANGLE[1:]).tobytes())},
    }
    gltf.shape((gltf.accessor if has_base else gltf.describe)(TRIANGLE + 1, sparse=sparse))
    assert load().objects[0].mesh.positions.tolist() == [[has_base] * 3, [5, 0, 0], [0, 5, 0]]


def test_parts_of_one_vertex_array_keep_only_their_own_vertices(gltf, load):
    points = np.random.default_rng(1).random((300, 3), np.float32)
    points[100] = np.nan  # which nothing uses
    positions = gltf.accessor(points)
    parts = [[10, 12, 11], [20, 25, 22], [299, 0, 150]]
    for corners in parts:
        gltf.shape(positions, np.uint16(corners))
    for item, corners in zip(load().objects, parts, strict=True):
        assert len(item.mesh.positions) == 3
        assert_array_equal(item.mesh.positions[item.mesh.indices[0]], points[corners])


def test_draco_with_integer_attributes(gltf, load):
    colors = np.uint8([[255, 0, 51]] * 4)
    data = DracoPy.encode(QUAD, QUAD_INDICES.reshape(-1, 3), 16, preserve_order=True, generic_attributes={7: colors})
    position_id = DracoPy.decode(data).get_attribute_by_type(0)["unique_id"]
    draco = {"bufferView": gltf.view(data), "attributes": {"POSITION": position_id, "COLOR_0": 7}}
    gltf.shape(
        gltf.describe(QUAD),
        gltf.describe(QUAD_INDICES),
        COLOR_0=gltf.describe(colors, normalized=True),
        TEXCOORD_0=QUAD_UVS,
        extensions={"KHR_draco_mesh_compression": draco},
    )
    mesh = load().objects[0].mesh
    assert_allclose(mesh.positions[mesh.indices.ravel()], QUAD[QUAD_INDICES], atol=1e-4)
    assert_allclose(mesh.colors, [[1, 0, 0.2]] * 4)
    assert_array_equal(mesh.uvs, QUAD_UVS)


@pytest.mark.parametrize("prefix", ["EXT", "KHR"])
def test_meshopt_without_a_fallback(gltf, load, prefix):
    def packed(values, stride, mode, **fields):
        view = gltf.view(meshopt.encode_gltf_buffer(values, mode))
        extension = gltf.tree["bufferViews"][view] | {"byteStride": stride, "count": len(values), "mode": mode} | fields
        extensions = {f"{prefix}_meshopt_compression": extension}
        gltf.tree["bufferViews"][view] = {"buffer": 1, "byteLength": values.nbytes, "extensions": extensions}
        return view

    gltf.add("buffers", byteLength=1000)
    gltf.tree["extensionsRequired"] = [f"{prefix}_meshopt_compression"]
    normals = packed(
        meshopt.encode_filter_oct(np.float32([[0, 1, 0, 0]] * 4), 4, 8), 4, "ATTRIBUTES", filter="OCTAHEDRAL"
    )
    gltf.tree["bufferViews"][normals]["byteStride"] = 4
    gltf.shape(
        gltf.describe(QUAD, bufferView=packed(QUAD, 12, "ATTRIBUTES")),
        gltf.describe(QUAD_INDICES, bufferView=packed(QUAD_INDICES, 2, "TRIANGLES")),
        NORMAL=gltf.describe(np.zeros((4, 3), np.int8), bufferView=normals, normalized=True),
    )
    mesh = load().objects[0].mesh
    assert_array_equal(mesh.positions, QUAD)
    assert np.sort(mesh.indices).tolist() == [[0, 1, 2], [0, 2, 3]]
    assert_allclose(mesh.normals, [[0, 1, 0]] * 4, atol=0.01)


def test_transforms_compose_down_the_hierarchy(gltf, load):
    mesh = gltf.add("meshes", primitives=[gltf.primitive()])
    child = gltf.add("nodes", mesh=mesh, name="child", translation=[1, 0, 0], rotation=QUARTER_TURN_Z, scale=[2, 3, 1])
    gltf.node(mesh=mesh, name="parent", children=[child], matrix=[-1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 5, 1])
    parent, child = load().objects
    assert (parent.name, child.name) == ("parent", "child")
    assert parent.mesh is child.mesh
    assert parent.material is child.material
    assert_allclose(child.transform @ [1, 1, 0, 1], [2, 2, 5, 1])


def test_instances_go_before_their_node(gltf, load):
    attributes = {
        "TRANSLATION": gltf.accessor([[1, 0, 0], [0, 0, 1]]),
        "ROTATION": gltf.accessor(np.int16([[0, 0, 0, 32767], [0, 0, 23170, 23170]]), normalized=True),
    }
    gltf.shape(node={"scale": [2, 2, 2], "extensions": {"EXT_mesh_gpu_instancing": {"attributes": attributes}}})
    first, second = load().objects
    assert first.mesh is second.mesh
    assert_allclose([item.transform[:3] @ [1, 0, 0, 1] for item in (first, second)], [[4, 0, 0], [0, 2, 2]], atol=1e-6)


def test_scenes_by_default_name_and_number(gltf, load):
    gltf.shape(node={"name": "first"})
    gltf.tree["scene"] = gltf.add("scenes", name="Night", nodes=[gltf.add("nodes", mesh=0, name="second")])
    names = [load(scene=choice).objects[0].name for choice in (None, 0, "0", "Night", "night")]
    assert names == ["second", "first", "first", "second", "second"]
    with pytest.raises(bn.BurnishError, match="Did you mean 'Night'"):
        load(scene="Nigth")
    del gltf.tree["scenes"], gltf.tree["scene"]
    assert len(load().objects) == 2


def test_hidden_nodes_and_shared_children(gltf, load):
    child = gltf.add("nodes", mesh=gltf.add("meshes", primitives=[gltf.primitive()]))
    for x, visible in ((1, True), (2, False), (3, True)):
        gltf.node(children=[child], translation=[x, 0, 0], extensions={"KHR_node_visibility": {"visible": visible}})
    assert [item.transform[0, 3] for item in load().objects] == [1, 3]


def test_lights_and_cameras_take_their_nodes_pose_but_not_its_scale(gltf, tmp_path):
    spot = {"type": "spot", "range": 9, "intensity": 4, "spot": {"innerConeAngle": np.pi / 6}}
    lights = [{"type": "directional", "color": [1, 0.5, 0]}, {"type": "point"}, spot]
    gltf.tree["extensions"] = {"KHR_lights_punctual": {"lights": lights}}
    gltf.add("cameras", type="perspective", name="wide", perspective={"yfov": np.pi / 2, "znear": 0.1})
    gltf.add("cameras", type="orthographic", orthographic={"xmag": 1, "ymag": 2, "znear": 0, "zfar": 8})
    pose = {"translation": [0, 5, 0], "rotation": [-(0.5**0.5), 0, 0, 0.5**0.5], "scale": [-3, 3, 3]}
    for index in range(3):
        gltf.node(extensions={"KHR_lights_punctual": {"light": index}}, **pose)
    gltf.node(camera=0, **pose)
    gltf.shape(node={"camera": 1, "name": "plan"})
    path = gltf.save(tmp_path / "lit.glb")

    scene = bn.load(path)
    sun, point, spot = scene.lights
    assert (scene.environment, scene.camera) == (None, None)
    assert_allclose([sun.direction, spot.direction], [[0, -1, 0]] * 2, atol=1e-9)
    assert (sun.color, sun.intensity, point.position, point.range) == ((1, 0.5, 0), 1, (0, 5, 0), 0)
    assert_allclose([spot.intensity, spot.range, spot.inner_angle, spot.outer_angle], [4, 9, 30, 45])
    wide, plan = scene.cameras
    assert (wide.name, wide.fov, wide.near, wide.far) == ("wide", 90, 0.1, None)
    assert (plan.name, plan.height, plan.far) == ("plan", 4, 8)
    assert_allclose(wide.world_from_camera[:3, 1:], [[0, 0, 0], [0, 1, 5], [-1, 0, 0]], atol=1e-9)

    stood = bn.load(path, up="z")
    assert_allclose([stood.lights[2].position, stood.cameras[0].eye], [[0, 0, -5]] * 2, atol=1e-9)
    assert_allclose(stood.lights[2].direction, [0, 0, 1], atol=1e-9)
    assert_allclose(stood.bounds(), [[0, 0, -1], [1, 0, 0]])


def test_zero_normals_and_tangents_are_computed(gltf, load):
    material = {"normalTexture": gltf.texture([[[128, 128, 255]]])}
    normals, tangents = [[0, 0, 0], [np.nan] * 3, [0, 0, 2], [0, 0, 1]], [[0, 0, 0, 1]] + [[1, 0, 0, 1]] * 3
    gltf.quad(material, NORMAL=normals, TANGENT=tangents)
    scene = load()
    assert_allclose(scene.objects[0].mesh.normals, [[0, 0, 1]] * 4, atol=1e-6)
    assert_allclose(scene.objects[0].mesh.tangents, [[1, 0, 0, 1]] * 4, atol=1e-6)
    assert len(scene.warnings) == 2


def test_any_two_uv_sets_can_be_used(gltf, load):
    white = [[[255, 255, 255]]]
    material = colored(gltf.texture(white, texCoord=3), occlusionTexture=gltf.texture(white))
    gltf.quad(material, TEXCOORD_3=3 * QUAD_UVS)
    gltf.quad(material | {"emissiveFactor": [1, 1, 1], "emissiveTexture": gltf.texture(white, texCoord=1)})
    scene = load()
    item = scene.objects[0]
    assert (item.material.occlusion_map.uv_set, item.material.base_color_map.uv_set) == (0, 1)
    assert_array_equal(item.mesh.uvs1, 3 * QUAD_UVS)
    assert "more than two UV sets; emissive_map is left out" in scene.warnings[0]
    assert "need TEXCOORD_3, which it lacks" in scene.warnings[1]
