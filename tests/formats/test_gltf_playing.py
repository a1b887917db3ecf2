"""`pose` on scenes and groups, and KHR_animation_pointer."""

import copy
import json
import pickle

import numpy as np
import pytest
from gltf_builder import QUAD, QUAD_INDICES, TRIANGLE, colored
from numpy.testing import assert_allclose

import burnish as bn
from burnish.scene.animation import deformers


def channel(gltf, target, times, values, method="LINEAR", animation=0):
    """`target` is a JSON pointer, or a node and a path."""
    while len(gltf.tree.setdefault("animations", [])) <= animation:
        gltf.add("animations", samplers=[], channels=[])
    clip = gltf.tree["animations"][animation]
    clip["samplers"].append({"input": gltf.accessor(times), "output": gltf.accessor(values), "interpolation": method})
    if isinstance(target, str):
        target = {"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": target}}}
    else:
        target = {"node": target[0], "path": target[1]}
    clip["channels"].append({"sampler": len(clip["samplers"]) - 1, "target": target})


def lamp(gltf, **described):
    lights = gltf.tree.setdefault("extensions", {}).setdefault("KHR_lights_punctual", {"lights": []})["lights"]
    lights.append(described)
    return {"KHR_lights_punctual": {"light": len(lights) - 1}}


def puppet(gltf):
    """A skinned and morphed triangle, and a node that carries a mesh, a lamp and a camera."""
    joint = gltf.add("nodes")
    skin = gltf.add("skins", joints=[gltf.node(children=[joint]), joint])
    weights = {"JOINTS_0": np.uint8([[0, 1, 0, 0]] * 3), "WEIGHTS_0": [[1, 0, 0, 0], [0, 1, 0, 0], [0.5, 0.5, 0, 0]]}
    targets = [{"POSITION": gltf.accessor([[0, 1, 0]] * 3)}]
    body = gltf.shape(node={"skin": skin}, targets=targets, NORMAL=[[0, 0, 1]] * 3, **weights)
    camera = gltf.add("cameras", type="perspective", perspective={"yfov": 1, "znear": 0.1})
    material = gltf.add("materials", pbrMetallicRoughness={})
    carrier = gltf.shape(material=material, node={"camera": camera, "extensions": lamp(gltf, type="spot")})
    channel(gltf, (joint, "translation"), [0, 2], [[0, 0, 0], [0, 0, 8]])
    channel(gltf, (carrier, "translation"), [0, 1], [[0, 0, 0], [4, 0, 0]])
    channel(gltf, "/materials/0/pbrMetallicRoughness/roughnessFactor", [0, 1], [1, 0])
    channel(gltf, (body, "weights"), [0, 1], [0, 1], animation=1)
    channel(gltf, (carrier, "rotation"), [0, 1], [[0, 0, 0, 1], [0, 1, 0, 0]], animation=1)
    gltf.tree["animations"][0]["name"] = "Walk"


def state(scene):
    arrays = [array for item in scene.objects for array in (item.transform, item.mesh.positions, item.mesh.normals)]
    arrays += [np.array([light.position, light.direction]) for light in scene.lights]
    arrays += [camera.world_from_camera for camera in scene.cameras]
    return np.concatenate([*(array.ravel() for array in arrays), [item.material.roughness for item in scene.objects]])


@pytest.mark.parametrize("up", ["y", "z"])
def test_a_pose_equals_loading_at_that_time_whatever_came_before(gltf, load, up):
    puppet(gltf)
    scene, random = load(up=up), np.random.default_rng(0)
    assert scene.animations == {"Walk": 2, "1": 1}
    for animation, time in [*zip(["walk", 1, "1", 0, None], random.uniform(0, 1, 5), strict=True), (None, None)]:
        scene.pose(animation, time)
        assert_allclose(state(scene), state(load(animation=animation, time=time, up=up)), atol=1e-12)


def test_rigid_nodes_keep_their_mesh_and_deformed_meshes_their_rest(gltf, load):
    puppet(gltf)
    scene = load()
    rest, rigid = (item.mesh for item in scene.objects)
    scene.camera, scene.objects[0].transform = scene.cameras[0], (0, 9, 0)
    scene.pose("Walk", 0.5)
    posed = scene.objects[0].mesh
    assert posed.rest is rest and scene.objects[1].mesh is rigid and scene.objects[0].transform[1, 3] == 9
    assert_allclose(posed.positions[:, 2], [0, 2, 1])
    assert scene.lights[0].position == tuple(scene.camera.eye) == (2, 0, 0)
    scene.pose("Walk", 0.5)
    assert scene.objects[0].mesh is posed


def test_two_groups_of_one_model_pose_apart(gltf, load):
    puppet(gltf)
    model, scene = load(), bn.Scene()
    before = state(model)
    first, second = scene.add(model, transform=(0, 10, 0)), scene.add(model)
    first.pose("Walk", 0.5)
    first.transform = (0, 20, 0)
    second.pose("Walk", 1)
    for group, place, roughness in ((first, (2, 20, 0), 0.5), (second, (4, 0, 0), 0)):
        assert tuple(group.objects[1].transform[:3, 3]) == group.lights[0].position == place
        assert tuple(group.cameras[0].eye) == place and group.objects[1].material.roughness == roughness
        assert group.objects[0].mesh.rest is model.objects[0].mesh and group.animations == scene.animations
    assert np.array_equal(state(model), before)
    outer = bn.Scene().add(scene, transform=(0, 0, 5))
    outer.pose("Walk", 0.25)
    assert [light.position for light in outer.lights] == [(1, 20, 5), (1, 0, 5)] and scene.lights[0].position[0] == 2
    scene.pose()
    assert [light.position for light in scene.lights] == [(0, 20, 0), (0, 0, 0)]


@pytest.mark.parametrize("duplicate", [bn.Scene.copy, copy.deepcopy, lambda scene: pickle.loads(pickle.dumps(scene))])
def test_a_copy_poses_by_itself(gltf, load, duplicate):
    puppet(gltf)
    scene = load(time=0.25)
    scene.add(load(), transform=(0, 1, 0))
    before, twin = state(scene), duplicate(scene)
    assert np.array_equal(state(twin), before)
    twin.pose("Walk", 0.75)
    assert np.array_equal(state(scene), before)
    scene.pose("Walk", 0.75)
    assert np.array_equal(state(twin), state(scene)) and [item.instance for item in twin.objects] == [1, 2, 3, 3]


def test_a_pose_that_fails_changes_nothing(gltf, load):
    puppet(gltf)
    channel(gltf, (3, "translation"), [0, 1], [[7, 7, 7]] * 2, animation=2)
    channel(gltf, (0, "scale"), [0, 1], [[1, 1, 1], [np.nan, 1, 1]], animation=2)
    channel(gltf, "/cameras/0/perspective/yfov", [0], [-1], animation=3)
    scene = load(time=0.5)
    before = state(scene)
    for arguments, words in [(("Wolk",), "Did you mean 'Walk'"), ((0, np.nan), "time"), ((2, 1), "NaN"), ((3,), "fov")]:
        with pytest.raises(bn.BurnishError, match=words):
            scene.pose(*arguments)
        assert np.array_equal(state(scene), before)
    with pytest.raises(bn.BurnishError, match="Allowed: none"):
        bn.Scene().pose("Run")


def quaternion_matrix(q):
    v, w = q[:3] / np.linalg.norm(q), q[3] / np.linalg.norm(q)
    return np.array([axis + 2 * np.cross(v, np.cross(v, axis) + w * axis) for axis in np.eye(3)]).T


@pytest.mark.parametrize("seed", range(4))
def test_random_skeletons_against_a_plain_walk(gltf, load, seed, monkeypatch):
    """Each channel has key times of its own, and odd seeds take the path of large meshes."""
    monkeypatch.setattr(deformers, "_MOST_DENSE_WEIGHTS", 0 if seed % 2 else 1 << 21)
    monkeypatch.setattr(deformers, "_VERTICES_AT_ONCE", 7)
    random, time, worlds = np.random.default_rng(seed), 0.4, []
    for index in range(9):
        local, rotation = np.eye(4), random.normal(size=4)
        gltf.add("nodes", rotation=rotation.tolist(), children=[])
        parts = []
        for path, low in (("translation", -1), ("scale", 0.5)):
            times = np.sort(random.random(random.integers(1, 5), np.float32))
            keys = np.float32(random.uniform(low, 1.5, (len(times), 3)))
            channel(gltf, (index, path), times, keys)
            parts.append([np.interp(time, times, column) for column in keys.T])
        local[:3] = np.column_stack([quaternion_matrix(rotation) * parts[1], parts[0]])
        parent = random.integers(max(0, index - 2), index) if index else None
        (gltf.tree["nodes"][parent]["children"] if index else gltf.tree["scenes"][0]["nodes"]).append(index)
        worlds.append(worlds[parent] @ local if index else local)
    points, joints = random.random((18, 3), np.float32), random.integers(0, 9, (18, 4), np.uint8)
    weights = np.float32(random.dirichlet([1] * 4, 18))
    gltf.shape(points, node={"skin": gltf.add("skins", joints=list(range(9)))}, JOINTS_0=joints, WEIGHTS_0=weights)
    scene = load()
    scene.pose(time=time)
    wanted = np.einsum("nk,nkij,nj->ni", weights, np.array(worlds)[joints, :3], np.column_stack([points, np.ones(18)]))
    assert_allclose(scene.objects[0].mesh.positions, wanted, atol=1e-5)


def skinned_quad(gltf, joint, material):
    attributes = {"JOINTS_0": np.uint8([[0] * 4] * 4), "WEIGHTS_0": [[1, 0, 0, 0]] * 4}
    gltf.quad(material, node={"skin": gltf.add("skins", joints=[joint])}, **attributes)


def test_a_skeleton_that_mirrors_on_the_way_keeps_the_front_in_front(gltf, load):
    skinned_quad(gltf, gltf.node(), {})
    channel(gltf, (0, "scale"), [0, 1], [[1, 1, 1], [-2, 1, 1]])
    scene = load(time=1)
    assert_allclose(next(scene.world_points())[0], QUAD * (-2, 1, 1))
    assert bn.render(scene, bn.Camera.look_at((0, 0, 3)), size=4, passes=["normal"]).normal[2, 2, 2] > 0.99
    scene.pose(time=0)
    assert np.array_equal(scene.objects[0].transform, np.eye(4))


def test_a_skinned_volume_keeps_the_units_of_its_thickness(gltf, load):
    glass = {"KHR_materials_transmission": {"transmissionFactor": 1}, "KHR_materials_volume": {"thicknessFactor": 2}}
    skinned_quad(gltf, gltf.node(scale=[3, 1, 0.1]), {"extensions": glass})
    channel(gltf, (0, "scale"), [0], [[1, 1, 0.5]])
    for scene, scale in ((load(), (3, 1, 0.1)), (load(time=0), (1, 1, 0.5))):
        assert_allclose(scene.objects[0].transform, bn.transform(scale=scale))
        assert_allclose(scene.objects[0].mesh.positions, QUAD, atol=1e-6)


def test_pointers_animate_materials_and_leave_other_edits(gltf, load):
    texture = gltf.texture(np.full((2, 2, 3), 200), extensions={"KHR_texture_transform": {}})
    coat = {"KHR_materials_clearcoat": {"clearcoatTexture": {"index": 0}}}
    gltf.quad(colored(texture, extensions=coat))
    for pointer, values in {
        "pbrMetallicRoughness/baseColorFactor": [[1, 1, 1, 1], [0, 1, 3, 0]],
        "pbrMetallicRoughness/baseColorTexture/extensions/KHR_texture_transform/offset": [[0, 0], [1, 2]],
        "extensions/KHR_materials_clearcoat/clearcoatFactor": [0, 1],
        "emissiveFactor": [[0, 0, 0], [1, 0, 0]],
    }.items():
        channel(gltf, f"/materials/0/{pointer}", [0, 1], values)
    scene = load(strict=True)
    material = scene.objects[0].material
    at_rest, material.metallic = material.base_color_map, 0.25
    scene.pose(time=0.5)
    assert (material.base_color, material.opacity, material.emissive) == ((0.5, 1, 1), 0.5, (0.5, 0, 0))
    assert (material.clearcoat, material.metallic) == (0.5, 0.25) and material.clearcoat_map.pixels is at_rest.pixels
    assert material.base_color_map.transform[:, 2].tolist() == [0.5, 1]
    scene.pose()
    assert material.clearcoat == 0 and material.base_color_map.transform is None


def test_pointers_animate_lamps_lenses_and_single_weights(gltf, load):
    targets = [{"POSITION": gltf.accessor([[0, 0, size]] * 3)} for size in (1, 10)]
    camera = gltf.add("cameras", type="perspective", perspective={"yfov": 1, "znear": 0.1})
    gltf.shape(targets=targets, node={"camera": camera, "extensions": lamp(gltf, type="spot", spot={})})
    for pointer, values in {
        "/extensions/KHR_lights_punctual/lights/0/intensity": [0, 8],
        "/extensions/KHR_lights_punctual/lights/0/spot/outerConeAngle": [0, np.pi / 3],
        "/cameras/0/perspective/yfov": [1, np.pi - 1],
        "/cameras/0/perspective/aspectRatio": [1, 2],
        "/nodes/0/weights/1": [0, 1],
        "/nodes/0/translation": [[0, 0, 0], [2, 0, 0]],
    }.items():
        channel(gltf, pointer, [0, 1], values)
    scene = load(time=0.5, strict=True)
    assert (scene.lights[0].intensity, scene.lights[0].outer_angle, scene.cameras[0].fov) == pytest.approx((4, 30, 90))
    assert_allclose(next(scene.world_points())[0], TRIANGLE + np.array([1, 0, 5]))


def test_animation_shows_and_hides_all_under_a_node_but_its_camera(gltf, load):
    camera = gltf.add("cameras", type="perspective", perspective={"yfov": 1})
    mesh = gltf.add("meshes", primitives=[gltf.primitive()])
    for _ in range(2):
        child = gltf.add("nodes", mesh=mesh, camera=camera, extensions=lamp(gltf, type="point", intensity=3))
        parent = gltf.node(children=[child], extensions={"KHR_node_visibility": {"visible": False}})
    channel(gltf, f"/nodes/{parent}/extensions/KHR_node_visibility/visible", [0, 1], np.uint8([0, 9]), "STEP")
    scene = load()
    for time, shown in ((None, False), (1, True), (0.9, False)):
        assert len(scene.cameras) == 2
        if time is not None:
            scene.pose(time=time)
        assert [item.shown for item in scene.objects] == [shown]
        assert [light.intensity for light in scene.lights] == [3 * shown]


@pytest.mark.parametrize("pointer", ["", "/nodes/9/scale", "/nodes/0/mesh", "/nodes/0/scale/1", "/asset/version", "/x"])
def test_a_pointer_to_nothing_is_a_warning_when_it_is_played(gltf, load, pointer):
    gltf.shape()
    channel(gltf, pointer, [0], [1])
    assert "cannot be animated" in load(time=0).warnings[0]
    with pytest.warns(bn.BurnishWarning, match="cannot be animated"):
        load(strict=True).pose(0)


def test_morph_targets_move_uvs_too(gltf, load):
    gltf.shape(TEXCOORD_0=[[0, 0]] * 3, targets=[{"TEXCOORD_0": gltf.accessor([[1, 2]] * 3)}])
    channel(gltf, (0, "weights"), [0, 1], [0, 1])
    assert load(time=0.5).objects[0].mesh.uvs[0].tolist() == [0.5, 1]


def test_an_animated_node_with_a_matrix_keeps_it_at_rest(gltf, load):
    gltf.shape(node={"matrix": bn.transform((5, 0, 0)).T.ravel().tolist()})
    channel(gltf, (0, "translation"), [0], [[0, 1, 0]])
    scene = load(time=0)
    assert scene.objects[0].transform[:2, 3].tolist() == [0, 1] and "the matrix is ignored" in scene.warnings[0]
    scene.pose()
    assert scene.objects[0].transform[:2, 3].tolist() == [5, 0]


def test_integers_may_be_written_as_floats_and_metadata_is_no_warning(gltf, load_bytes, tmp_path):
    gltf.shape(QUAD, QUAD_INDICES, mode=4)
    gltf.tree |= dict.fromkeys(("extensionsUsed", "extensionsRequired"), ("KHR_xmp_json_ld", "KHR_xmp"))
    text = json.dumps(json.loads(gltf.save(tmp_path / "a.gltf").read_text(), parse_int=float))
    assert "5126.0" in text and len(load_bytes("b.gltf", text, strict=True).objects[0].mesh.indices) == 2


@pytest.mark.parametrize(
    ("transform", "tangent"), [({"rotation": np.pi / 2}, (0, -1, 0, 1)), ({"scale": [-2, 1]}, (-1, 0, 0, -1))]
)
def test_generated_tangents_follow_the_normal_maps_transform(gltf, load, transform, tangent):
    """The tangent is the way in which the looked-up u grows. After a quarter turn that is the mesh's v, down."""
    gltf.quad({"normalTexture": gltf.texture(np.full((1, 1, 3), 128), extensions={"KHR_texture_transform": transform})})
    assert_allclose(load().objects[0].mesh.with_tangents().tangents[0], tangent, atol=1e-6)


def test_the_fox_runs(corpus):
    fox = bn.load(corpus / "models/Fox.glb")
    assert fox.animations["Run"] == pytest.approx(1.158, abs=1e-3)
    fox.pose("Run", 0.4)
    assert np.array_equal(fox.bounds(), bn.load(corpus / "models/Fox.glb", animation="Run", time=0.4).bounds())


def test_a_files_lamps_can_be_left_out(gltf, tmp_path):
    puppet(gltf)
    scene = bn.load(gltf.save(tmp_path / "a.glb"), lights=False)
    scene.pose("Walk", 0.5)
    group = bn.Scene().add(scene)
    group.pose("Walk", 1)
    assert not scene.lights and not group.lights and scene.environment is not None


def test_twin_faces_stay_marked_and_lost_points_stay_out_in_a_pose(gltf, load):
    material, targets = gltf.add("materials", doubleSided=True), [{"POSITION": gltf.accessor([[0, 0, 1]] * 3)}]
    twins = {"indices": np.uint8([0, 1, 2, 2, 1, 0]), "material": material}
    gltf.shape(**twins)
    channel(gltf, (gltf.shape(targets=targets, **twins), "weights"), [0], [1])
    channel(gltf, (gltf.shape([[0, 0, 0], [np.nan] * 3, [1, 0, 0]], mode=0, targets=targets), "weights"), [0], [1])
    still, morphed, cloud = (item.mesh for item in load(time=0).objects)
    assert still.one_sided.all() and morphed.one_sided.all() and morphed.rest is not morphed
    assert cloud.positions.tolist() == [[0, 0, 1], [1, 0, 1]]


def test_frames_of_one_posed_scene_equal_those_of_loaded_ones(gltf, load):
    puppet(gltf)
    scene, camera, times = load(), bn.Camera.look_at((3, 2, 12), (1, 0, 0)), (0.1, 0.7, 0.3)
    options = {"size": 24, "passes": ["depth", "normal", "roughness"]}
    with bn.Renderer() as renderer:
        played = list(renderer.render_frames(((scene.pose("Walk", t) or scene, camera) for t in times), **options))
    for time, frame in zip(times, played, strict=True):
        loaded = bn.render(load(time=time), camera, **options)
        assert frame.depth.any() and all(
            np.array_equal(frame.passes[name], loaded.passes[name]) for name in frame.passes
        )


@pytest.mark.parametrize("is_skinned", [False, True])
def test_a_flattened_pane_absorbs_by_its_flattened_thickness(gltf, load, is_skinned):
    volume = {"thicknessFactor": 1, "attenuationDistance": 0.1, "attenuationColor": [0.5] * 3}
    layers = {"KHR_materials_transmission": {"transmissionFactor": 1}, "KHR_materials_volume": volume}
    glass = {"pbrMetallicRoughness": {"metallicFactor": 0, "roughnessFactor": 0}}
    glass["extensions"] = layers | {"KHR_materials_ior": {"ior": 1}}
    if is_skinned:
        skinned_quad(gltf, gltf.node(scale=[1, 1, 0.1]), glass)
    else:
        gltf.quad(glass, node={"scale": [1, 1, 0.1]})
    scene = load()
    scene.environment, scene.background = bn.Environment.load("white"), "env"
    frame = bn.render(scene, bn.Camera.look_at((0, 0, 9), fov=5), size=4, passes=["radiance"], shadows=False)
    assert frame.radiance[2, 2, 0] == pytest.approx(0.5, abs=0.02)


def test_lines_without_normals_show_colour_plus_emission(gltf, load):
    look = {"pbrMetallicRoughness": {"baseColorFactor": [0.5, 0.25, 0, 1]}, "emissiveFactor": [1, 0, 0.5]}
    gltf.shape([[-1, 0, 0], [1, 0, 0]], mode=1, material=gltf.add("materials", **look))
    pixel = bn.render(load(), bn.Camera.look_at((0, 0, 2)), size=9, passes=["radiance"]).radiance[4, 4]
    assert pixel.tolist() == pytest.approx([1.5, 0.25, 0.5, 1], abs=0.01)
