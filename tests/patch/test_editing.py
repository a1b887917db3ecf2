import random
import tomllib

import numpy as np
import pytest

import burnish as bn


def test_saving_changes_only_what_was_edited(patch, file):
    original = file.read_text()
    patch.save(file)
    assert file.read_text() == original
    patch.set("looks.roughness", 0.5)
    patch.set("ball.segments", 12)
    patch.add("Plane", "floor", size=np.float32(4))
    patch.move("floor", 10, -20.5)
    patch.save(file)
    expected = original.replace("[0.3, 0.3, 0.9]", "0.5").replace("0.4\n", "0.4\nsegments = 12\n")
    assert (
        file.read_text() == expected + '\n[nodes.floor]\ntype = "Plane"\nsize = 4.0\n\n[layout]\nfloor = [10, -20.5]\n'
    )
    assert bn.Patch.load(file).layout == {"floor": [10, -20.5]}


def test_removing_a_node_takes_its_wires_and_leaves_the_next_nodes_comment(patch):
    patch.move("row", 0, 0)
    patch.remove("row")
    assert "row" not in patch.text.split("\n", 1)[1]
    assert "# perceptual\n\n# The objects.\n[nodes.things]" in patch.text
    assert len(patch.evaluate().objects) == 3


def test_comments_inside_an_array_survive():
    patch = bn.Patch('[nodes.n]\ntype = "Number"\nvalue = [\n  1, # one\n  2, # two\n]\n')
    patch.set("n.value", [1, 5, 6])
    assert patch.text == '[nodes.n]\ntype = "Number"\nvalue = [\n  1, # one\n  5, # two\n  6,\n]\n'


def test_one_wire_of_several_can_be_cut(patch):
    patch.connect(patch.add("Box", "box"), "things.mesh", join=True)
    patch.disconnect("things.mesh", "ball")
    assert patch.get("things.mesh") == [{"from": "box"}]
    patch.disconnect("things.mesh")
    assert "mesh" not in patch.nodes["things"]
    patch.set("ball.radius", None)
    assert patch.get("ball.radius") == 0.5


SPELLINGS = [
    "",
    '[nodes.a]\ntype = "Add"\n[nodes.b]\ntype = "Add"\na = { from = "a" } # last line',
    '[nodes.a]\r\ntype = "Add"\r\n\r\n# b\r\n[nodes.b]\r\ntype = "Add"\r\n',
    '[nodes]\na = { type = "Add", a = 1 }\nb = { type = "Add" }\n',
    '[nodes]\na.type = "Add"\nb.type = "Add"\na.a = 2\n',
    'nodes.a.type = "Add"\nnodes.b.type = "Add"\nversion = 1\n',
    'nodes = { a = { type = "Add" }, b = { type = "Add" } }\n',
    '[nodes.a]\ntype = "Add"\n[layout]\na = [1, 2]\n[nodes.b]\ntype = "Add"\n',
    '[nodes.a]\ntype = "Add"\n[nodes.b]\ntype = "Add"\na.from = "a"\n[nodes.b.b]\nfrom = "a"\n',
    '[nodes.a]\ntype = "Add"\n[nodes.b]\ntype = "Add"\n[[nodes.b.a]]\nfrom = "a"\n[[nodes.b.a]]\nfrom = "a"\n',
    '  [nodes."a.1 é"]\n  type = "Add"\n\n  # indented\n  [nodes.b]\n  type = "Add"\n',
]


@pytest.mark.parametrize("text", SPELLINGS)
def test_random_edits_are_read_back_whatever_the_spelling(text):
    for seed in range(12):
        choose, patch = random.Random(seed).choice, bn.Patch(text)
        for step in range(6):
            names = list(patch.nodes)
            action = choose(["add", "remove", "set", "set", "wire", "move"]) if names else "add"
            if action == "add":
                patch.add("Add", f'new "{step}"', b=step)
            elif action == "remove":
                patch.remove(choose(names))
            elif action == "set":
                patch.set(f"{choose(names)}.{choose('ab')}", choose([None, 1e-9, [1, 2.5], []]))
            elif action == "wire" and names[1:]:
                patch.connect(names[0], f"{choose(names[1:])}.{choose('ab')}", join=choose([True, False]))
            else:
                patch.move(choose(names), step, 1)
            saved = tomllib.loads(patch.text)
            assert (saved.get("nodes", {}), saved.get("layout", {})) == (patch.nodes, patch.layout)


@pytest.mark.parametrize(
    ("address", "text", "value"),
    [
        ("looks.roughness", " 0.5", 0.5),
        ("looks.roughness", "0.1, 0.2;0.3", [0.1, 0.2, 0.3]),
        ("looks.roughness", "[0,1]", [0, 1]),
        ("looks.base_color", "1,0,0", [1, 0, 0]),
        ("looks.base_color", "#F00,blue", ["#F00", "blue"]),
        ("looks.base_color", "[#f00, #00f]", ["#f00", "#00f"]),
        ("looks.double_sided", "True", True),
        ("row.spacing", "(1 -2 3)", [1, -2, 3]),
        ("out.background", "env", "env"),
        ("out.mesh", '{from="ball"}', {"from": "ball"}),
    ],
)
def test_text_is_read_by_the_pins_type(patch, address, text, value):
    patch.set(address, text)
    assert patch.get(address) == value


def test_overrides_apply_without_touching_the_file_and_can_mend_it(file):
    broken = file.read_text().replace("0.3, 0.3, 0.9", "7")
    file.write_bytes(b"\xef\xbb\xbf" + broken.replace("\n", "\r\n").encode())
    scene = bn.load(file, overrides={"looks.roughness": 0.5, "row.count": "4,1,1"})
    assert [item.material.roughness for item in scene.objects] == [0.5] * 4
    assert file.read_text("utf-8-sig") == broken
