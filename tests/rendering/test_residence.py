"""What stays on the device, what an edit uploads, and what happens when the device is lost."""

import mmap
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from simple_scenes import FRONT, quad, scene_of, unlit

import burnish as bn
from burnish.gpu import Device
from burnish.rendering.gpu_scene import meshes
from burnish.rendering.raster.probes import Probes

CAMERA = bn.Camera.look_at((0, 4, 6))
SKY = np.random.default_rng(0).random((4, 8, 3))


def calls_of(monkeypatch, owner, name):
    """A list that gains the arguments of each call."""
    calls, function = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *given, **named: calls.append(given) or function(*given, **named))
    return calls


def table(segments):
    shapes = [(bn.Sphere(segments=segments + x), bn.PbrMaterial(), (x, 0.5, 0)) for x in range(3)]
    return scene_of((bn.Plane(30), bn.PbrMaterial()), *shapes, environment=bn.Environment(SKY * segments))


def test_changing_one_mesh_uploads_one_mesh(monkeypatch):
    scene, renderer = table(8), bn.Renderer()
    renderer.render(scene, CAMERA, size=8)
    vertices, triangles = (calls_of(monkeypatch, meshes, name) for name in ("_stored_vertices", "_stored_triangles"))
    scene.objects[1].mesh = cone = bn.Cone(segments=8)
    renderer.render(scene, CAMERA, size=8)
    scene.objects[1].mesh = taller = cone.deformed(cone.positions * (1, 2, 1))
    renderer.render(scene, CAMERA, size=8)
    assert [call[1] for call in vertices] == [cone, taller]
    assert [call[1] for call in triangles] == [cone]


def test_going_back_to_a_scene_uploads_and_bakes_nothing(monkeypatch):
    a, b, renderer = table(8), table(12), bn.Renderer()
    first = [renderer.render(scene, CAMERA, size=8).rgba for scene in (a, b)]
    uploads, bakes = calls_of(monkeypatch, Device, "write_texture"), calls_of(monkeypatch, Probes, "_bake")
    writes = calls_of(monkeypatch, Device, "write")
    for scene, picture in zip((a, b, a), first * 2, strict=False):
        assert renderer.render(scene, CAMERA, size=8, passes=["id"]).id.any()
        assert np.array_equal(renderer.render(scene, CAMERA, size=8).rgba, picture)
    assert not uploads and not bakes
    assert all(call[2].nbytes < 1024 for call in writes)  # the views' records
    a.objects[1].transform = (0, 1, 0)
    renderer.render(a, CAMERA, size=8)
    assert uploads and len(bakes) == 1


@pytest.mark.parametrize(("budget", "uploads_again"), [(300_000, 1), (None, 0)])
def test_assets_stay_within_the_budget(monkeypatch, budget, uploads_again):
    shapes = [bn.Sphere(segments=40) for _ in range(24)]
    scene, renderer = scene_of((shapes[0], unlit())), bn.Renderer(asset_budget=budget)
    cache, pictures, held = renderer._residence._cache, [], []
    for scene.objects[0].mesh in shapes:
        pictures.append(renderer.render(scene, FRONT, size=8).rgba)
        held.append(cache.nbytes)
    assert (max(held[1:]) <= 300_000) == bool(budget)
    assert (16 * cache.heap(meshes.HEAP).table.texels < 600_000) == bool(budget)
    uploads = calls_of(monkeypatch, meshes, "_stored_vertices")
    for scene.objects[0].mesh in (shapes[-2], shapes[0]):
        assert np.array_equal(renderer.render(scene, FRONT, size=8).rgba, pictures[0])
    assert len(uploads) == uploads_again


def test_a_scene_larger_than_the_budget_is_drawn_whole():
    scene = scene_of(*((quad(x, x + 0.5), unlit()) for x in (-1, -0.5, 0, 0.5)))
    frame = bn.Renderer(asset_budget=0).render(scene, FRONT, size=4, passes=["id"])
    assert frame.id.tolist() == [[1, 2, 3, 4]] * 4


def test_the_assets_of_dropped_meshes_go():
    rest, renderer = bn.Sphere(), bn.Renderer()
    scene, held = scene_of((rest, unlit())), []
    for step in range(30):
        scene.objects[0].mesh = rest.deformed(rest.positions * (1 + step / 30))
        renderer.render(scene, FRONT, size=4)
        cache = renderer._residence._cache
        held.append((cache.nbytes, cache.heap(meshes.HEAP).table.texels))
    assert len(set(held[5:])) == 1


def growth_after_30(frames):
    statm = Path("/proc/self/statm")
    if not statm.exists():
        pytest.skip("the process's memory is read from /proc")
    pages = [int(statm.read_text().split()[1]) for _ in frames]
    return (pages[-1] - pages[30]) * mmap.PAGESIZE


def test_a_long_stream_does_not_grow_the_process():
    lamps = [bn.PointLight(position=(x, 5, 0), shadows=False) for x in range(4)]
    area, studio = bn.AreaLight((0, 3, 0), (0, -1, 0)), bn.Environment.load("studio")
    scene = scene_of((bn.Box(), bn.PbrMaterial()), *lamps, area, environment=studio)

    def steps():
        for step in range(130):
            scene.objects[0].transform = (0, step / 1000, 0)
            scene.environment = bn.Environment(SKY) if step == 1 else studio
            yield scene, CAMERA

    assert growth_after_30(bn.Renderer().render_frames(steps(), size=8, shadows=False)) < 16 << 20


@pytest.mark.parametrize("options", [{}, {"quality": "traced", "samples": 1}], ids=["default", "traced"])
def test_glass_does_not_grow_the_process(options):
    glass = bn.PbrMaterial(transmission=1, roughness=0, thickness=1)
    scene, renderer = scene_of((bn.Box(), glass), environment=bn.Environment(SKY)), bn.Renderer()
    assert growth_after_30(renderer.render(scene, CAMERA, size=8, **options) for _ in range(80)) < 16 << 20


LOSING = """
import burnish as bn
from burnish.gpu import open_device
from burnish.gpu.calls import calls
scene = bn.Scene()
item = scene.add(bn.Box(), bn.PbrMaterial(unlit=True))
renderer = bn.Renderer()
before = renderer.render(scene, size=8).rgba
calls().unchecked.wgpuDeviceDestroy(open_device().raw._internal)
for item.transform in [item.transform, (1, 0, 0)]:
    try:
        renderer.render(scene, size=8)
    except bn.errors.DeviceError as error:
        print(error)
item.transform = None
print((bn.Renderer().render(scene, size=8).rgba == before).all() and before.any())
"""


def test_a_lost_device_raises_and_the_next_renderer_works():
    done = subprocess.run([sys.executable, "-c", LOSING], capture_output=True, text=True, timeout=120)
    assert done.stdout.count("was lost; make a new Renderer") == 2 and done.stdout.endswith("True\n"), done.stderr
