"""A picture depends on the scene alone, never on the frames before it."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from gltf_builder import Builder
from simple_scenes import matte, radiance, scene_of

import burnish as bn
from burnish.gpu.adapters import Adapter
from burnish.ibl import light
from burnish.rendering.raster.probes import budget
from burnish.rendering.raster.probes.floor import LEAF, TILE_PROBES, Floor

CAMERA = bn.Camera.look_at((0, 4, 6), (0, 0.3, 0))
OPTIONS = {"size": (40, 30), "passes": ["radiance", "depth", "id", "instance"]}
SHAPES = [bn.Sphere(segments=12), bn.Box(0.7), bn.Cone(segments=8)]
SKIES = [bn.Environment(np.random.default_rng(seed).random((4, 8, 3))) for seed in range(2)]

FILTERED = {}


@pytest.fixture
def quickly(monkeypatch):
    """Few probes, and each sky filtered once for all renderers."""
    monkeypatch.setattr(budget, "_DEFAULT", replace(budget._DEFAULT, probes=200, indoor_probes=200, floor_probes=500))
    chain_of = light._chain_of

    def shared(sky):
        return FILTERED.get(id(sky.pixels)) or FILTERED.setdefault(id(sky.pixels), chain_of(sky))

    monkeypatch.setattr(light, "_chain_of", shared)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    file = Builder()
    node = file.shape([(0, 0.2, 0), (1, 0.2, 0), (0, 1, -0.5)])
    file.animate(node, "translation", [0, 1], [(-1, 0, 0), (1, 0.5, 1)], name="Slide")
    return bn.load(file.save(tmp_path_factory.mktemp("models") / "slide.glb"))


def somewhere(random):
    return bn.transform(random.uniform((-2, 0.3, -2), (2, 1, 2)), random.uniform(0, 360, 3), random.choice([0.7, -1]))


def edited(model, seed):
    """One scene, yielded after each edit. Each kind of edit is made once, in a random order."""
    random = np.random.default_rng(seed)
    things = [bn.SceneObject(shape, bn.PbrMaterial(), somewhere(random)) for shape in SHAPES]
    lamp = bn.DirectionalLight(direction=(1, -2, 0))
    scene = scene_of((bn.Plane(30), bn.PbrMaterial()), *things, lamp, environment=bn.Environment(SKIES[0].pixels))
    group = scene.add(model, bn.PbrMaterial())

    def deform(thing):
        rest = thing.mesh.rest
        thing.mesh = rest.deformed(rest.positions * (1 + 0.3 * np.sin(4 * rest.positions[:, 1:2] + random.random())))

    def remove(thing):
        things.remove(thing)
        scene.remove(thing)

    edits = [
        lambda thing: setattr(thing, "transform", somewhere(random)),
        lambda _: [setattr(each, "transform", somewhere(random)) for each in things],
        lambda thing: setattr(thing, "visible", not thing.visible),
        lambda thing: things.append(scene.add(thing.mesh, thing.material, somewhere(random))),
        remove,
        deform,
        deform,
        lambda thing: setattr(thing, "mesh", SHAPES[random.integers(3)]),
        lambda thing: setattr(thing.material, "base_color", random.random(3)),
        lambda thing: setattr(thing, "material", bn.PbrMaterial(base_color=random.random(3), roughness=0.6)),
        lambda _: setattr(lamp, "direction", (*random.normal(size=1), -1, 0.3)),
        lambda _: setattr(scene.environment, "rotation", random.uniform(0, 360)),
        lambda _: setattr(scene, "environment", bn.Environment(SKIES[random.integers(2)].pixels, intensity=2)),
        lambda _: scene.pose("Slide", random.random()),
        lambda _: setattr(group, "transform", somewhere(random)),
        lambda _: setattr(scene.objects[0], "transform", bn.transform(rotate=(0, random.uniform(0, 90), 0))),
        lambda _: [setattr(scene, "ground", not scene.ground), setattr(scene.objects[0], "visible", not scene.ground)],
    ]
    yield scene
    for index in random.permutation(len(edits)):
        edits[index](things[random.integers(len(things))])
        yield scene


def assert_same(a, b):
    for name, array in a.passes.items():
        np.testing.assert_array_equal(array, b.passes[name], name)


@pytest.mark.parametrize(("seed", "is_cpu"), [(0, True), (1, False)])
def test_after_any_edits_a_frame_is_a_fresh_renderers(model, quickly, monkeypatch, device, seed, is_cpu):
    if not is_cpu and device.adapter.backend == "OpenGL":
        pytest.skip("the same Python is tested on Vulkan, which compiles the GPU's shaders sooner")
    monkeypatch.setattr(Adapter, "is_cpu", is_cpu)
    renderer, pictures = bn.Renderer(), set()
    for scene in edited(model, seed):
        frame = renderer.render(scene, CAMERA, **OPTIONS)
        assert_same(frame, bn.Renderer().render(scene, CAMERA, **OPTIONS))
        pictures.add(frame.radiance.tobytes())
    assert len(pictures) > 10


@pytest.mark.parametrize("copies", [False, True])
def test_a_stream_equals_one_call_a_frame(model, quickly, copies):
    steps = ((scene.copy() if copies else scene, CAMERA) for scene in edited(model, 2))
    streamed, renderer = list(bn.Renderer().render_frames(steps, **OPTIONS)), bn.Renderer()
    for frame, scene in zip(streamed, edited(model, 2), strict=True):
        assert_same(frame, renderer.render(scene, CAMERA, **OPTIONS))


def test_a_lone_mesh_deforms_moves_and_returns_to_rest(quickly):
    rest, renderer = bn.Torus(segments=12), bn.Renderer()
    scene = scene_of((rest, bn.PbrMaterial()), environment=SKIES[0])
    skewed = np.array([(1, 1, 0, 0), (0, 0.01, 0, 0), (0, 0, 1, 0), (0, 0, 0, 1)])
    steps = [(2, None), (3, None), (4, (1, 0, 0)), (1, (1, 0, 0)), (3, (1, 0, 0)), (2, skewed), (3, skewed)]
    for stretch, transform in steps:
        scene.objects[0].mesh = rest if stretch == 1 else rest.deformed(rest.positions * (2, stretch, 2))
        scene.objects[0].transform = transform
        assert_same(*(each.render(scene, CAMERA, **OPTIONS) for each in (renderer, bn.Renderer())))


@pytest.mark.parametrize("lit_by", ["sky", "sun", "bulb"])
def test_a_chair_does_not_flicker_while_a_ball_rolls_past_far_away(quickly, lit_by):
    legs = [((0.08, 0.5, 0.08), (x, 0.25, z)) for x in (-0.2, 0.2) for z in (-0.2, 0.2)]
    parts = [*legs, ((0.5, 0.06, 0.5), (0, 0.53, 0)), ((0.5, 0.5, 0.06), (0, 0.8, -0.22))]
    grey = bn.PbrMaterial()
    scene = scene_of((bn.Plane(40), grey), *((bn.Box(size), grey, place) for size, place in parts))
    scene.environment = SKIES[0]
    if lit_by != "sky":
        sun, bulb = bn.DirectionalLight(direction=(1, -2, 0.5)), bn.PointLight(position=(-2, 4, 0), intensity=40)
        scene.add(sun if lit_by == "sun" else bulb)
    ball, pictures = scene.add(bn.Sphere(0.15, 12), grey), []
    for x in np.linspace(-6, 6, 7):
        ball.transform = bn.transform((x, 0.15, 7), (0, 0, -90 * x))
        pictures.append(bn.render(scene, bn.Camera.look_at((1, 1.5, 1.5), (0, 0.4, 0)), size=48).rgba.astype(int))
    assert np.ptp(pictures[0][..., :3]) > 40
    assert np.ptp(pictures, axis=0).max() <= 1


def test_a_floors_tiles_cover_it_and_do_not_depend_on_earlier_ones():
    random = np.random.default_rng(0)
    floor = np.eye(4), np.array([(0, 0, 0), (64, 0, 64)]), 1 / 16, 9000
    kept = Floor(*floor)
    for count in [1, 5, 70] * 10:
        boxes = random.uniform((-30, 0.5, -30), (30, 1, 30), (count, 1, 3)) + np.array([[-0.5], [0.5]])
        tiled, fresh = kept.tiled(boxes), Floor(*floor).tiled(boxes)
        assert np.array_equal(tiled.nodes, fresh.nodes) and np.array_equal(tiled.tiles, fresh.tiles)
        assert len(tiled.tiles) * TILE_PROBES <= 9000
        assert ((tiled.tiles[:, 2] * tiled.record["side"]) ** 2).sum() >= 128**2
        assert set(tiled.nodes[tiled.nodes >= LEAF] - LEAF) == set(range(len(tiled.tiles)))


@pytest.mark.parametrize("lamp", [bn.DirectionalLight(direction=(0, -1, 0)), bn.PointLight(position=(0, 500, 0))])
def test_objects_far_apart_each_cast_a_sharp_shadow(lamp):
    places = [(-40, 0), (0, 30), (35, -20), (60, 60)]
    scene = scene_of((bn.Plane(400), matte()), lamp)
    for x, z in places:
        scene.add(bn.Plane(0.5), matte(double_sided=True), (x, 0.2, z))
    for x, z in places:
        # The camera is under the squares, so it sees their shadows and not them.
        camera = bn.Camera.orthographic((x, 0.1, z), (x, 0, z), height=1)
        seen = radiance(scene, camera, 8, quality="draft")[..., 0]
        shadow = seen < 0.5 * seen.max()
        assert shadow[2:6, 2:6].all() and shadow.sum() == 16


def test_placed_copies_of_a_group_are_posed_and_edited_apart(model):
    original = bn.Group(model)
    a, b, c = (original.placed_copy(bn.transform((0, y, 0)), "copy", y) for y in (1, 2, 3))
    a.pose("Slide", 1)
    b.objects[0].transform = (5, 2, 0)
    b.transform, c.transform, d = (0, 4, 0), (0, 6, 0), pickle.loads(pickle.dumps(c))
    d.pose("Slide", 0)
    places = [group.objects[0].transform[:3, 3].tolist() for group in (original, a, b, c, d)]
    assert places == [[0, 0, 0], [1, 1.5, 1], [5, 4, 0], [0, 6, 0], [-1, 3, 0]]
    assert [group.objects[0].label for group in (original, a, b, c)] == [0, 1, 2, 3]
