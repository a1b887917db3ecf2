import numpy as np
import pytest
import trimesh

import burnish as bn
from burnish.images import write_image
from burnish.patch import PatchError

GLOW = """
struct Parameters {
    glow: f32, // = 0.5 in [0, 2]: How bright.
}
fn brdf(p: Parameters, l: vec3f, v: vec3f) -> Lobes {
    return Lobes(vec3f(p.glow / PI), vec3f(0.0));
}
"""


def paint(path, level):
    write_image(path, np.full((2, 4, 3), level, np.uint8))


def test_paths_are_relative_to_the_patch_and_follow_it_when_saved_elsewhere(patch, tmp_path):
    paint(tmp_path / "maps" / "a b.png", 7)
    patch.set("looks.normal_map", patch.add("LoadImage", "map", path="maps\\a b.png", repeat=3, wrap="Mirror"))
    texture = patch.evaluate().objects[0].material.normal_map
    assert (texture.pixels.max(), texture.wrap_v, texture.transform[1, 1]) == (7, "mirror", 3)
    moved = tmp_path / "other" / "moved.toml"
    patch.save(moved)
    assert 'path = "../maps/a b.png"' in moved.read_text()
    assert bn.load(moved, allow_outside=True).objects[0].material.normal_map.pixels.max() == 7


def test_a_name_in_another_letter_case_is_found_with_a_warning(patch, tmp_path):
    paint(tmp_path / "Rock.png", 7)
    patch.set("looks.normal_map", patch.add("LoadImage", path="ROCK.PNG"))
    assert "'Rock.png' is used" in patch.evaluate().warnings[0]


@pytest.mark.parametrize("node", ["LoadImage", "LoadModel", "Environment", "CustomMaterial"])
def test_files_outside_the_folder_are_refused(tmp_path, node):
    (folder := tmp_path / "patch").mkdir()
    paint(outside := tmp_path / "outside.png", 1)
    (folder / "link.png").symlink_to(outside)
    pin = "model" if node == "CustomMaterial" else "path"
    for name in ("../outside.png", outside, "link.png"):
        patch = bn.Patch(folder=folder)
        with pytest.raises(PatchError, match=f"node 'n', pin '{pin}'.*outside the patch's folder"):
            patch.spread(patch.add(node, "n", **{pin: name}))


def test_a_file_is_read_again_only_when_it_changes(tmp_path):
    paint(tmp_path / "sky.png", 0)
    patch = bn.Patch(folder=tmp_path)
    (first,) = patch.spread(patch.add("Environment", "sky", path="sky.png"))
    patch.set("sky.rotation", 90)
    assert patch.spread("sky")[0].pixels is first.pixels
    paint(tmp_path / "sky.png", 255)
    assert patch.spread("sky")[0].pixels.min() == pytest.approx(1)


def test_a_model_is_placed_whole(patch, tmp_path):
    parts = trimesh.Scene()
    for height in (0, 5):
        parts.add_geometry(trimesh.creation.box(), transform=bn.transform((0, height, 0)))
    parts.export(tmp_path / "pair.glb")
    patch.connect(patch.add("LoadModel", "pair", path="pair.glb", scene=0), "things.mesh")
    objects = patch.evaluate().objects
    assert [item.transform[:2, 3].tolist() for item in objects] == [[x, y] for x in (-1, 0, 1) for y in (0, 5)]
    assert [item.material.metallic for item in objects] == [1, 1, 0, 0, 0, 0]
    patch.connect("pair", "out.objects")
    objects = patch.evaluate().objects
    assert [patch.material_source(item.material) for item in objects] == [None, None]


def test_a_model_file_gives_its_parameters_as_pins(tmp_path):
    (tmp_path / "glow.wgsl").write_text(GLOW)
    patch = bn.Patch(folder=tmp_path)
    looks = patch.add("CustomMaterial", "looks", model="glow.wgsl", glow=[1, 2])
    assert [(material.model.name, material.glow) for material in patch.spread(looks)] == [("glow", 1), ("glow", 2)]
    assert patch.pins(looks)["glow"].help == "How bright."
    (tmp_path / "glow.wgsl").write_text(GLOW.replace("[0, 2]", "[0, 1.5]"))
    with pytest.raises(PatchError, match=r"pin 'glow'.*0 to 1\.5"):
        patch.spread(looks)


def test_a_node_type_may_be_typed_in_any_letter_case(tmp_path):
    text = '[nodes.a]\ntype = "SPHERE"\n[nodes.out]\ntype = "renderscene "\nmesh = { from = "a" }\n'
    (tmp_path / "loud.toml").write_text(text)
    assert len(bn.load(tmp_path / "loud.toml").objects) == 1
    bn.Patch.load(tmp_path / "loud.toml").save(tmp_path / "again.toml")
    assert (tmp_path / "again.toml").read_text().endswith(text)
