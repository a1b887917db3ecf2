import shlex
import subprocess

import numpy as np
import pytest
from gltf_builder import Builder
from studio_helpers import model_with_everything, plain_image, textured

import burnish as bn
from burnish.images import encode_image, read_image, write_image
from burnish.studio import cost, render_process, viewport
from burnish.studio.idle_parameters import idle_parameters
from burnish.studio.timeline import PATCH_TIME
from burnish.studio.viewport import cropped

SIZE = [96, 64]
VIEW = {"eye": [-1.5, 1, 3], "target": [0, -0.1, 0], "fov": 35}


def test_a_draft_is_small_and_the_tiles_make_the_real_picture(tab, root):
    tab("open", name="balls.toml")
    assert tab("picture", size=[1600, 1200], pace="moving")["pixels"].shape[0] < 300
    tiled = tab("picture", size=[640, 400])["pixels"].astype(int)
    shares = [message["progress"] for message in tab.heard]
    assert len(shares) > 1 and shares == sorted(shares) and shares[-1] == 1
    whole = bn.render(bn.load(root / "balls.toml"), size=(640, 400)).rgba
    assert (np.abs(tiled - whole).max(-1) > 2).mean() < 1e-3


@pytest.mark.parametrize("lens", [bn.Camera.look_at, bn.Camera.orthographic])
def test_a_cropped_camera_sees_that_part(root, lens):
    scene, camera = bn.load(root / "balls.toml"), lens((1, 1, 2), (0, 0, 0))
    whole = bn.render(scene, camera, size=(60, 40), passes=["id"], quality="draft").id
    part = bn.render(scene, cropped(camera, (60, 40), (21, 9), (30, 15)), size=(30, 15), passes=["id"], quality="draft")
    assert set(np.unique(part.id)) == {0, 1, 2} and (part.id != whole[9:24, 21:51]).sum() <= 1


def test_stale_requests_are_dropped(tab):
    tab("open", name="balls.toml")
    asked = [tab.send("picture", size=[3000, 3000]) for _ in range(3)] + [tab.send("picture", size=SIZE, pace="moving")]
    assert [tab.answer(number) is None for number in asked] == [True, True, True, False]


def test_tabs_keep_their_own_scenes(connect):
    one, other = connect(), connect()
    for tab in (one, other):
        tab("open", name="balls.toml")
    before = other("export", size=SIZE, dressed=True)["pixels"]
    one("edit_patch", steps=[["set", "ball.radius", 0.2]])
    one("edit_material", index=0, preset="gold")
    asked = [tab.send("export", size=SIZE, dressed=True) for tab in (one, other)]
    assert (one.answer(asked[0])["pixels"] != before).any()
    assert (other.answer(asked[1])["pixels"] == before).all()


def test_bad_requests_get_a_message_and_the_tab_goes_on(tab, root):
    (root / "cut.glb").write_bytes(b"glTF\2\0\0\0")
    (root / "cut.hdr").write_bytes(b"#?RADIANCE\n")
    (root / "cut.toml").write_text("[nodes.")
    tab("open", name="balls.toml")
    before = tab("export", size=SIZE)["pixels"]
    for call, options, cause in [
        ("open", {"name": "cut.glb"}, "cut.glb"),
        ("open", {"name": "cut.toml"}, "cut.toml: not valid TOML"),
        ("environment", {"name": "cut.hdr"}, "cut.hdr"),
        ("picture", {"size": [0, 10**6]}, "size"),
        ("picture", {"size": SIZE, "shown": "colour"}, "unknown pass"),
        ("edit_material", {"index": 0, "values": {"roughness": 7}}, "roughness must be"),
        ("material", {"index": 2}, "index must be"),
        ("paint", {}, "unknown call"),
    ]:
        with pytest.raises(bn.BurnishError, match=cause):
            tab(call, **options)
    assert (tab("export", size=SIZE, dressed=True)["pixels"] == before).all()


LOOK = {"view": VIEW, "exposure": -0.5, "rotation": 40, "intensity": 1.5, "shadows": False}
RUNNING = {"animation": "Slide", "time": 0.5, "shadows": False}
GROWING = [["add", "Time", "time"], ["set", "time.value", 0.1], ["connect", "time", "ball.radius", False]]


@pytest.mark.parametrize(
    ("name", "edits", "shot", "start"),
    [
        ("balls.toml", [], {}, "burnish render"),
        ("wedge.obj", [], {"tonemap": "agx", "background": [0.1, 0.2, 0.3], "shadows": False}, "burnish render"),
        ("balls.toml", [], LOOK | {"environment": "my sky's.hdr", "background": "env", "blur": 0.3}, "burnish render"),
        ("wedge.obj", [("edit_material", {"index": 0, "values": {"base_color": "#00ff00"}})], LOOK, "import"),
        ("balls.toml", [("edit_material", {"index": 1, "preset": "gold"})], {}, "import"),
        ("balls.toml", [("edit_patch", {"steps": [["set", "ball.radius", 0.2]]})], {}, "import"),
        ("all.glb", [("choose", {"scene": 1, "variant": 0})], RUNNING | {"camera": 0}, "burnish render"),
        ("all.glb", [("choose", {"up": "z"})], RUNNING | {"ground": True}, "burnish render"),
        ("all.glb", [("choose", {"scene": 1}), ("hide", {"index": 1, "hidden": True})], {"shadows": False}, "import"),
        ("all.glb", [("edit_material", {"index": 0, "preset": "gold"})], RUNNING | {"camera": 0}, "import"),
        ("balls.toml", [], {"view": VIEW | {"height": 2}}, "import"),
        ("balls.toml", [], {"view": VIEW, "ground": True, "ground_height": -0.6}, "burnish render"),
        ("balls.toml", [("edit_patch", {"steps": GROWING})], {"animation": PATCH_TIME, "time": 0.3}, "import"),
        (None, [], {"shadows": False}, "burnish demo"),
        (None, [], LOOK, "import"),
    ],
)
def test_the_copied_text_makes_the_saved_picture(tab, root, cli, tmp_path, monkeypatch, name, edits, shot, start):
    model_with_everything(root / "all.glb")
    tab("open", name=name)
    if "environment" in shot:
        write_image(root / shot["environment"], np.random.default_rng(0).random((8, 16, 3), np.float32))
        tab("environment", name=shot["environment"])
    for call, options in edits:
        tab(call, **options)
    saved = tab("export", size=SIZE, dressed=True, **shot)["pixels"]
    text = tab("recipe", size=SIZE, **shot)["text"]
    assert text.startswith(start)
    monkeypatch.chdir(tmp_path)
    if start == "import":
        exec(text, {})
    else:
        assert cli(*shlex.split(text)[1:]).status == 0
    (made,) = tmp_path.iterdir()
    assert saved[..., :3].std() > 5 and np.array_equal(read_image(made), saved)


def test_a_trace_refines_to_the_saved_picture_and_to_the_commands(tab, cli, tmp_path, monkeypatch):
    monkeypatch.setattr(viewport, "_TRACE_SECONDS", 0)
    tab("open", name="balls.toml")
    shot = {"size": SIZE, "samples": 8}
    steps = [tab("picture", run=1, **shot) for _ in range(2)]
    saved = tab("export", **shot)["pixels"]  # in the middle of the other trace
    while steps[-1]["samples"] < 8:
        steps.append(tab("picture", run=1, **shot))
    counts = [step["samples"] for step in steps]
    assert counts == sorted(set(counts)) and np.array_equal(steps[-1]["pixels"], saved)
    assert tab("picture", run=1, **shot, exposure=1)["samples"] == 1
    assert tab("picture", run=2, **shot, shown="normal")["samples"] == 8
    monkeypatch.chdir(tmp_path)
    assert cli(*shlex.split(tab("recipe", **shot)["text"])[1:]).status == 0
    assert np.array_equal(read_image("balls.png"), saved)


def test_the_outline_surrounds_its_object(tab):
    tab("open", name="balls.toml")
    ids, line = (
        tab(*call, size=SIZE, **more)["pixels"]
        for *call, more in [("export", {"shown": "id"}), ("outline", {"index": 1})]
    )
    inside, on_line = (ids == ids[32, 58]).all(-1), line[..., 3] == 255
    assert on_line.any() and not (inside & on_line).any()
    ends = [np.flatnonzero(mask.any(0))[[0, -1]] for mask in (inside, on_line, line[..., 3])]
    assert np.diff(ends, axis=0).tolist() == [[-1, 1], [-1, 1]]  # the line, and then its dark rim


def test_a_heavy_scene_is_drawn_apart_and_dropped_at_once(tab, connect, root, monkeypatch):
    tab("open", name="balls.toml")
    light = tab("export", size=SIZE)["pixels"]
    monkeypatch.setattr(cost, "_HEAVY", 100)
    started, start = [], subprocess.Popen
    monkeypatch.setattr(
        render_process.subprocess, "Popen", lambda *words, **more: started.append(start(*words, **more)) or started[-1]
    )
    heavy = connect()
    assert heavy("open", name="balls.toml")["heavy"]
    stale = heavy.send("picture", size=[8000, 8000])
    while not started and not heavy.heard:
        heavy("objects")
    heavy("picture", size=SIZE, pace="moving")
    assert heavy.answer(stale) is None and started[0].wait(60) != 0
    assert np.array_equal(heavy("picture", size=SIZE)["pixels"], light)


def test_a_heavy_picture_that_is_being_saved_outlasts_a_light_one(tab, connect, monkeypatch):
    tab("open", name="balls.toml")
    whole = tab("export", size=SIZE)["pixels"]
    monkeypatch.setattr(cost, "_HEAVY", 200)
    other = connect()
    assert other("open", name="balls.toml")["heavy"]
    saving = other.send("export", size=SIZE)
    assert not other("open", name="wedge.obj")["heavy"]
    other("picture", size=SIZE, shadows=False)
    assert np.array_equal(other.answer(saving)["pixels"], whole)


def test_a_sketch_is_light_and_spans_its_scene():
    places = [(x, 0, z) for x in range(100) for z in range(100)]
    ball, scan = bn.Sphere(), bn.Sphere(segments=1024)
    for objects in ([bn.SceneObject(ball, None, place) for place in places], [bn.SceneObject(scan) for _ in range(4)]):
        costs, scene = cost.CostModel(is_cpu=True), bn.Scene(objects)
        sketch = costs.sketch(scene)
        assert costs.estimate(scene).is_heavy and costs.estimate(sketch).total < 300_000
        assert np.ptp(sketch.bounds(), axis=0) == pytest.approx(np.ptp(scene.bounds(), axis=0), rel=0.1)
    close_up = bn.Camera.look_at((50, 3, 50), (50, 0, 50))
    grid = bn.Scene([bn.SceneObject(ball, None, place) for place in places])
    assert [50, 0, 50] in [item.transform[:3, 3].tolist() for item in costs.sketch(grid, close_up).objects]


def test_the_command_replaces_no_texture_and_reaches_a_neighbouring_folder(tab, root, cli, monkeypatch):
    (root / "shop/meshes").mkdir(parents=True)
    for name, content in textured("crate", "../crate.png").items():
        (root / "shop/meshes" / name).write_bytes(content)
    (root / "shop/crate.png").write_bytes(texture := plain_image((1, 0, 0)))
    assert not tab("open", name="shop/meshes/crate.obj")["warnings"]
    monkeypatch.chdir(root / "shop")
    assert cli(*shlex.split(tab("recipe", size=SIZE, shadows=False)["text"])[1:]).status == 0
    assert (root / "shop/crate.png").read_bytes() == texture
    assert np.array_equal(read_image("crate-render.png"), tab("export", size=SIZE, shadows=False)["pixels"])


def test_the_command_spares_a_picture_that_burnish_did_not_write(tab, root):
    for name, content in textured("chair", "missing.png").items():
        (root / name).write_bytes(content)
    tab("open", name="chair.obj")
    (root / "chair.png").write_bytes(own := encode_image(np.zeros((2, 2, 3), np.uint8), ".png"))
    assert tab("recipe", size=SIZE)["text"].endswith("-o chair.png")
    (root / "chair.png").write_bytes(own.replace(b"Burnish", b"someone"))
    assert tab("recipe", size=SIZE)["text"].endswith("-o chair-render.png")


def test_the_ground_stays_put_under_a_jump(tab, root):
    model = Builder()
    model.animate(model.shape(), "translation", [0, 1], [(0, 0, 0), (0, 5, 0)], name="Jump")
    tab("open", name=model.save(root / "jump.glb").name)
    texts = [tab("recipe", size=SIZE, ground=True, animation="Jump", time=time)["text"] for time in (0, 1)]
    heights = [float(text.partition("--ground-height ")[2].split()[0]) for text in texts]
    assert heights == pytest.approx(2 * [bn.load(root / "jump.glb").bounds()[0, 1]])


def test_a_thin_lobe_has_one_ridge(tab):
    """Going round the mirror direction, the reach of the lobe rises only where it crosses that ridge."""
    tab("model", slot=0, name="kurt")
    for azimuth in (0, 35, 135):
        (lobe,) = tab("lobes", values=[{"mx": 0.02, "my": 0.4, "albedo": 0}], azimuth=azimuth, altitude=45)
        values = np.array(lobe["values"])
        for line in (*values[1:], *values.T):
            is_peak = (line[1:-1] > line[:-2]) & (line[1:-1] > line[2:]) & (line[1:-1] > values.max() / 100)
            assert is_peak.sum() <= 2


@pytest.mark.parametrize(
    ("model", "values", "idle"),
    [
        ("kurt", {}, set()),
        ("kurt", {"ior": 1.5, "visibility": "max"}, {"f0", "exponent"}),
        ("phong", {"specular": 0}, {"shininess", "normalized"}),
        ("cook-torrance", {"roughness": 0}, set()),
    ],
)
def test_idle_parameters(model, values, idle):
    assert set(idle_parameters(bn.Brdf(model, **values))) == idle


@pytest.mark.parametrize(
    ("values", "tint"),
    [
        ({"transmission": 1}, "base_color"),
        ({"transmission": 1, "roughness": 0}, "base_color"),
        ({"diffuse_transmission": 1}, "diffuse_transmission_color"),
    ],
)
def test_what_tints_only_the_light_that_passes_through_is_not_idle(values, tint):
    idle = idle_parameters(bn.Brdf("pbr", **values))
    assert tint not in idle and "clearcoat_roughness" in idle
