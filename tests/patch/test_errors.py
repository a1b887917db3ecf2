import pickle

import pytest

import burnish as bn
from burnish.patch import PatchError

WIRE = 'mesh = { from = "ball" }'


@pytest.mark.parametrize(
    ("old", "new", "node", "pin", "words"),
    [
        ('"Sphere"', '"Sphre"', "ball", "type", "Did you mean 'Sphere'"),
        ('"Sphere"', '"os.system"', "ball", "type", "unknown node type"),
        ('type = "Sphere"', "", "ball", "type", "a table with a type"),
        ("roughness =", "roughnes =", "looks", "roughnes", "Did you mean 'roughness'"),
        ("0.3, 0.3, 0.9", "0.3, 1.5", "looks", "roughness", "from 0 to 1, not 1.5"),
        ("0.4", '"big"', "ball", "radius", "not 'big'"),
        ("0.4", "true", "ball", "radius", "not True"),
        ("0.4", "nan", "ball", "radius", "finite"),
        ("0.4", "9" * 400, "ball", "radius", "finite"),
        ("0.4", "1979-05-27", "ball", "radius", "finite"),
        ("0.4", "[[1]]", "ball", "radius", "finite"),
        ('"#080808"', '"#08080"', "looks", "base_color", "#rrggbb"),
        ("[3, 1, 1]", "[3, 1]", "row", "count", "one or three numbers"),
        ("[3, 1, 1]", "[2.5, 1, 1]", "row", "count", "whole numbers"),
        ("[3, 1, 1]", "[1e5, 1e5, 1e5]", "row", "count", "limit of 1,000,000"),
        (WIRE, 'mesh = { from = "bal" }', "things", "mesh", "Did you mean 'ball'"),
        (WIRE, 'mesh = { form = "ball" }', "things", "mesh", "Did you mean 'from'"),
        (WIRE, 'mesh = { from = "looks" }', "things", "mesh", "takes a mesh, but node 'looks' gives a material"),
        (WIRE, 'mesh = "ball"', "things", "mesh", "needs a wire"),
        (WIRE, "", "things", "mesh", "is not set"),
        ("spacing = 1 ", 'parent = { from = "row" }', "row", "parent", "cycle: row → row"),
        ("objects =", 'background = ["#fff", "#000"]\nobjects =', "out", "background", "one background"),
        ("objects =", 'material = { from = "looks" }\nobjects =', "out", "material", "pairs with `mesh`"),
        ("[nodes.ball]", '[nodes.two]\ntype = "RenderScene"\n[nodes.ball]', "out", None, "has 2: two, out"),
        ("version = 1", "version = 2\nnews = 1", None, None, "version 2.*upgrade"),
        ("version = 1", 'version = "1"', None, None, "whole number"),
        ("[nodes.out]", "[node.out]", None, None, "Did you mean 'nodes'"),
        ("[nodes.out]", "[nodes.out", None, None, "not valid TOML.*line 27"),
        ("0.4", "[" * 5000, None, None, "not valid TOML"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_an_error_names_the_file_node_and_pin(file, old, new, node, pin, words):
    file.write_text(file.read_text().replace(old, new))
    with pytest.raises(PatchError, match=words) as caught:
        bn.load(file)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.node, error.pin) == (node, pin)
    assert all(name in str(error) for name in (file.name, node or "", pin or ""))


@pytest.mark.parametrize(
    ("name", "pins", "pin"),
    [
        ("Divide", {"a": 1, "b": 0}, "b"),
        ("Power", {"a": -1, "b": 0.5}, "b"),
        ("SpotLight", {"direction": 0}, "direction"),
        ("Camera", {"eye": 0}, "eye"),
        ("Repeat", {"value": [1] * 1000, "count": 1_000_000}, "count"),
        ("Sphere", {"segments": 2048, "radius": range(10)}, "radius"),
        ("LoadImage", {"path": "absent.png"}, "path"),
        ("LoadModel", {"path": "absent.glb"}, "path"),
        ("LoadModel", {"path": ".", "time": range(10_001)}, "time"),
        ("Environment", {"path": "absent.hdr"}, "path"),
    ],
)
def test_errors_while_running_name_their_pin(name, pins, pin):
    patch = bn.Patch()
    with pytest.raises(PatchError) as caught:
        patch.spread(patch.add(name, "n", **pins))
    assert (caught.value.node, caught.value.pin) == ("n", pin)


def test_a_wired_value_is_held_to_the_pins_range(patch):
    patch.set("looks.roughness", patch.add("LinearSpread", stop=2))
    with pytest.raises(PatchError, match=r"node 'looks', pin 'roughness'.* not 1\.5"):
        patch.evaluate()


def test_a_refused_edit_changes_nothing(patch):
    patch.add("Translate3D", "up", parent={"from": "row"})
    before = patch.text
    for edit, words in [
        (lambda: patch.connect("up", "row.parent"), "cycle"),
        (lambda: patch.connect("ball", "things.material"), "takes a material"),
        (lambda: patch.set("looks.roughness", 2), "from 0 to 1"),
        (lambda: patch.set("look.roughness", 1), "Did you mean 'looks'"),
        (lambda: patch.set("roughness", 1), "NODE.PIN"),
        (lambda: patch.set("ball.radius", "0,5"), "ambiguous"),
        (lambda: patch.set("ball.type", "Box"), "keeps its type"),
        (lambda: patch.add("Box", "ball"), "no other has"),
        (lambda: patch.add("Box", sise=1), "Did you mean 'size'"),
        (lambda: patch.move("ball", float("nan"), 0), "finite"),
        (lambda: setattr(patch, "text", "version = "), "not valid TOML"),
    ]:
        with pytest.raises(PatchError, match=words):
            edit()
    assert patch.text == before


def test_an_empty_file_says_what_it_lacks(file):
    file.write_text("")
    with pytest.raises(PatchError, match="needs one RenderScene"):
        bn.load(file)
