import shlex

import numpy as np
import pytest

import burnish as bn
from burnish.images import read_image, write_image
from burnish.studio.display import viewable
from burnish.studio.painter import cropped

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


@pytest.mark.parametrize(
    ("name", "edits", "shot", "start"),
    [
        ("balls.toml", [], {}, "burnish render"),
        ("wedge.obj", [], {"tonemap": "agx", "background": [0.1, 0.2, 0.3], "shadows": False}, "burnish render"),
        ("balls.toml", [], LOOK | {"environment": "my sky's.hdr", "background": "env", "blur": 0.3}, "burnish render"),
        ("wedge.obj", [("edit_material", {"index": 0, "values": {"base_color": "#00ff00"}})], LOOK, "import"),
        ("balls.toml", [("edit_material", {"index": 1, "preset": "gold"})], {}, "import"),
        ("balls.toml", [("edit_patch", {"steps": [["set", "ball.radius", 0.2]]})], {}, "import"),
        (None, [], {"shadows": False}, "burnish demo"),
        (None, [], LOOK, "import"),
    ],
)
def test_the_copied_text_makes_the_saved_picture(tab, root, cli, tmp_path, monkeypatch, name, edits, shot, start):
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


def test_passes_become_shades():
    assert viewable("depth", np.array([[0, 1, 2.0]]), 0).tolist() == [[0, 255, 38]]
    assert viewable("depth", np.zeros((1, 2)), 0).tolist() == [[0, 0]]
    assert viewable("normal", np.array([[[0, 0, 1.0], [0, 0, 0]]]), 0).tolist() == [[[128, 128, 255], [0, 0, 0]]]
    assert viewable("direct_diffuse", np.full((1, 1, 3), 0.25), 1).tolist() == [[[188] * 3]]
    colours = viewable("id", np.arange(50)[None], 0)[0]
    assert not colours[0].any() and len(np.unique(colours, axis=0)) == 50
