"""Bad files give a BurnishError with the file and the place, quickly, and nothing is dropped in silence."""

import json
import struct
import tracemalloc
import zlib

import numpy as np
import pytest
from gltf_builder import QUAD, TRIANGLE, colored, encoded

import burnish as bn
from burnish.files import write_bytes
from burnish.formats import MODEL_SUFFIXES, limits

LFS_POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n"


@pytest.mark.parametrize("suffix", MODEL_SUFFIXES)
@pytest.mark.parametrize(
    ("data", "cause"),
    [("", "empty"), (LFS_POINTER, "git lfs pull"), ("\n\n<!DOCTYPE html><html>", "HTML"), (b"PK\3\4\0", "unpack")],
)
def test_downloads_that_are_not_the_model(load_bytes, suffix, data, cause):
    with pytest.raises(bn.BurnishError, match=f"model{suffix}: .*{cause}"):
        load_bytes(f"model{suffix}", data)


@pytest.mark.parametrize("suffix", MODEL_SUFFIXES)
@pytest.mark.parametrize("data", [b"404: Not Found", np.random.default_rng(0).bytes(999)])
def test_rubbish(load_bytes, suffix, data):
    with pytest.raises(bn.BurnishError, match=f"model{suffix}: "):
        load_bytes(f"model{suffix}", data)


def test_what_is_not_a_model_file(tmp_path):
    (tmp_path / "a.fbx").write_text("Kaydara")
    for source, cause in [(tmp_path / "a.glb", "No such file"), (tmp_path, "folder"), (tmp_path / "a.fbx", ".glb, ")]:
        with pytest.raises(bn.BurnishError, match=cause):
            bn.load(source)
    with pytest.raises(bn.BurnishError, match="a path or a trimesh object"):
        bn.load(42)


@pytest.mark.parametrize("name", ["model.glb", "model.gltf"])
def test_a_file_cut_anywhere(gltf, load_bytes, tmp_path, name):
    gltf.shape()
    whole = gltf.save(tmp_path / name).read_bytes()
    for length in range(4, len(whole), 7):
        with pytest.raises(bn.BurnishError, match=rf"{name}: .*cut short.* (byte|line) \d"):
            load_bytes(name, whole[:length])


def test_a_bom_and_crlf_change_nothing(gltf, load_bytes, tmp_path):
    gltf.shape()
    text = gltf.save(tmp_path / "a.gltf").read_bytes()
    scene = load_bytes("b.gltf", b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n"), strict=True)
    assert scene.objects[0].mesh.positions.tolist() == TRIANGLE.tolist()


@pytest.mark.parametrize(
    ("place", "change", "message"),
    [
        ("accessors", {"count": 5}, r"accessors\[0\]: its count, 5, needs 60 bytes, but bufferViews\[0\] has 48"),
        ("accessors", {"count": 1 << 40}, r"accessors\[0\]: its count, 1,099,511,627,776, is more than"),
        ("accessors", {"count": 3}, r"meshes\[0\].primitives\[0\]: index 3 is out of range: there are 3 vertices"),
        ("accessors", {"count": -1}, r"accessors\[0\].count"),
        ("accessors", {"type": "VEC2"}, r"POSITION: accessors\[0\] is VEC2, where VEC3"),
        ("accessors", {"componentType": 1}, r"accessors\[0\].componentType"),
        ("accessors", {"bufferView": 9}, r"bufferViews\[9\] is out of range"),
        ("accessors", {"bufferView": None, "count": 1 << 30}, "elements that no buffer holds is past the limit"),
        ("bufferViews", {"byteOffset": 40}, r"bufferViews\[0\]: it ends at byte 88, but buffers\[0\] has 56"),
        ("bufferViews", {"byteStride": 4}, "stride"),
        ("buffers", {"byteLength": 1 << 40}, r"buffers\[0\]: its data is cut short"),
        ("buffers", {"uri": "gone.bin"}, r"buffers\[0\]: the file 'gone.bin' is missing"),
        ("buffers", {"uri": "data:;base64,A"}, "not valid base64"),
        ("nodes", {"children": [0]}, r"nodes\[0\] is its own ancestor: the nodes form a cycle"),
        ("nodes", {"children": [7]}, r"nodes\[0\]: nodes\[7\] is out of range"),
        ("nodes", {"mesh": 3}, r"nodes\[0\]: meshes\[3\] is out of range"),
        ("nodes", {"scale": [1e300] * 3}, r"nodes\[0\]: .*too large"),
        ("nodes", {"translation": [float("nan"), 0, 0]}, r"nodes\[0\].translation"),
    ],
)
def test_broken_references_and_counts_allocate_little(gltf, load, place, change, message):
    gltf.shape(QUAD, np.uint16([1, 2, 3]))
    load()
    gltf.tree[place][0] |= change
    tracemalloc.start()
    try:
        with pytest.raises(bn.BurnishError, match=f"model.glb: .*{message}"):
            load()
        assert tracemalloc.get_traced_memory()[1] < 1 << 20
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_positions_must_be_finite(gltf, load, value):
    gltf.shape([[0, 0, 0], [1, 0, 0], [0, value, 0]])
    with pytest.raises(bn.BurnishError, match=r"meshes\[0\].primitives\[0\]: the position of vertex 2 is NaN"):
        load()


def test_versions(gltf, load, load_bytes):
    gltf.tree = {"asset": {"version": "1.0"}, "nodes": {"root": {}}}
    with pytest.raises(bn.BurnishError, match=r"glTF 1.0, and only glTF 2"):
        load()
    with pytest.raises(bn.BurnishError, match="GLB version 1"):
        load_bytes("old.glb", struct.pack("<4sII8x", b"glTF", 1, 20))


def test_unknown_extensions(gltf, load):
    gltf.quad({"extensions": {"KHR_materials_undeclared": {}}})
    gltf.tree["extensionsUsed"] = ["ACME_sparkle"]
    first, second = load().warnings
    assert "ACME_sparkle is not supported" in first
    assert "KHR_materials_undeclared" in second
    gltf.tree["extensionsRequired"] = ["ACME_sparkle"]
    with pytest.raises(bn.BurnishError, match="requires the extension ACME_sparkle"):
        load()


@pytest.mark.parametrize(
    ("data", "cause"), [(None, "missing"), (encoded(np.eye(64))[:60], "cut short"), (LFS_POINTER.encode(), "LFS")]
)
def test_a_bad_texture_warns_once_or_stops_strict_reading(gltf, tmp_path, data, cause):
    if data:
        (tmp_path / "wood.png").write_bytes(data)
    for _ in range(3):
        gltf.quad(colored(gltf.texture("wood.png")))
    path = gltf.save(tmp_path / "model.glb")
    with pytest.warns(bn.BurnishWarning) as issued:
        scene = bn.load(path)
    assert [str(warning.message) for warning in issued] == scene.warnings
    (warning,) = scene.warnings
    assert all(word in warning for word in ("model.glb", "images[0]", "wood.png", cause))
    assert scene.objects[0].material.base_color_map is None
    with pytest.raises(bn.BurnishError, match=f"wood.png.*{cause}"):
        bn.load(path, strict=True)


def test_one_problem_in_many_places_is_one_warning(gltf, load):
    for _ in range(40):
        gltf.shape(QUAD)
    (warning,) = load().warnings
    assert warning.endswith("not a multiple of 3; the last are left out (and in 39 more places)")


@pytest.mark.parametrize("uri", ["../wood.png", "..\\wood.png", "%2E%2E/wood.png", "{}", "file://{}", "link.png"])
def test_files_outside_the_folder_need_permission(gltf, load, tmp_path, uri):
    (tmp_path / "inner").mkdir()
    (tmp_path / "wood.png").write_bytes(encoded([[7]]))
    (tmp_path / "inner/link.png").symlink_to(tmp_path / "wood.png")
    gltf.quad(colored(gltf.texture(uri.format(tmp_path / "wood.png"))))
    assert load("inner/model.glb", allow_outside=True).objects[0].material.base_color_map.pixels.item() == 7
    assert load("inner/model.glb").objects[0].material.base_color_map is None
    with pytest.raises(bn.BurnishError, match=r"outside the model's folder.*--root.*--allow-outside"):
        load("inner/model.glb", strict=True)


def test_an_image_that_only_another_variant_would_read_is_not_written_over(gltf, load, tmp_path):
    (tmp_path / "blue paint.png").write_bytes(encoded([[7]]))
    gltf.shape()
    gltf.texture("blue%20paint.png")
    load()
    with pytest.raises(bn.BurnishError, match="Choose another output"):
        write_bytes(tmp_path / "blue paint.png", b"")


@pytest.mark.parametrize("uri", ["https://models.invalid/a.bin", "//models.invalid/a.bin", r"\\models.invalid\a.bin"])
def test_the_network_is_never_read(gltf, load, uri):
    gltf.shape()
    gltf.tree["buffers"][0]["uri"] = uri
    with pytest.raises(bn.BurnishError, match=r"on the network.*save it beside the model"):
        load(allow_outside=True)


def test_deep_nodes_load_up_to_the_limit(gltf, load):
    top = gltf.add("nodes", mesh=gltf.add("meshes", primitives=[gltf.primitive()]))
    for _ in range(limits.LIMITS["levels of nodes"] - 1):
        top = gltf.add("nodes", children=[top], translation=[1, 0, 0])
    gltf.tree["scenes"][0]["nodes"] = [top]
    assert load().bounds()[0, 0] == top
    gltf.node(children=[top])
    with pytest.raises(bn.BurnishError, match="levels of nodes is past the limit of 10,000"):
        load()


def test_deep_json(load_bytes):
    with pytest.raises(bn.BurnishError, match="nests past the limit"):
        load_bytes("deep.gltf", '{"extras":' + "[" * 200_000 + "]" * 200_000 + "}")


def test_nodes_that_multiply_are_counted_before_they_are_made(gltf, load):
    level = [gltf.add("nodes", mesh=gltf.add("meshes", primitives=[gltf.primitive()]))]
    for _ in range(60):
        level = [gltf.add("nodes", children=level) for _ in range(2)]
    gltf.node(children=level)
    with pytest.raises(bn.BurnishError, match="objects is past the limit"):
        load()


def test_one_accessor_used_again_and_again_is_counted_each_time(gltf, load):
    primitive = gltf.primitive(TRIANGLE, np.zeros(300_000, np.uint8))
    gltf.node(mesh=gltf.add("meshes", primitives=[primitive] * 1001))
    with pytest.raises(bn.BurnishError, match="100,100,000 triangles is past the limit of 100,000,000"):
        load()


def png_claiming(width, height):
    header = b"IHDR" + struct.pack(">II5B", width, height, 8, 0, 0, 0, 0)
    return encoded([[0]])[:12] + header + struct.pack(">I", zlib.crc32(header)) + encoded([[0]])[33:]


@pytest.mark.parametrize("sizes", [[(40_000, 1)], [(20_000, 20_000)], [(1 << 30, 1 << 30)], [(16_000, 16_000)] * 17])
def test_images_past_the_limits_are_refused_from_their_headers(gltf, load, sizes):
    for number, (width, height) in enumerate(sizes):
        gltf.quad(colored(gltf.texture(png_claiming(width + number, height))))
    with pytest.raises(bn.BurnishError, match=r"images\[\d+\]: .*past the limit"):
        load()


def test_an_impossible_camera_does_not_spoil_the_model(gltf, load):
    gltf.shape(node={"camera": gltf.add("cameras", type="perspective", perspective={"yfov": 60, "znear": 1})})
    scene = load()
    assert (len(scene.objects), scene.cameras) == (1, [])
    assert "cameras[0]: fov must be" in scene.warnings[0]


def test_a_broken_animation_spoils_only_its_own_use(gltf, load):
    gltf.animate(gltf.shape(), "scale", [1, 0], [[1, 1, 1]] * 2)
    assert "animations[0]: accessors[1] must hold key times" in load().warnings[0]
    with pytest.raises(bn.BurnishError, match=r"animations\[0\]: channels\[0\]: "):
        load(animation=0)


def test_positions_that_nothing_holds_are_left_out(gltf, load):
    gltf.shape(gltf.add("accessors", componentType=5126, type="VEC3", count=15_000_000))
    scene = load()
    assert scene.objects == []
    assert "too few positions" in scene.warnings[0]


def test_info(cli, gltf, tmp_path):
    node = gltf.quad(colored(gltf.texture(np.zeros((2, 3))), name="oak\x1b[2J"), node={"scale": [2, 1, 1]})
    gltf.animate(node, "translation", [0, 1.5], [[0, 0, 0], [0, 0, 3]], name="Slide")
    gltf.tree["extensionsUsed"] = ["ACME_sparkle", "KHR_materials_ior"]
    path = gltf.save(tmp_path / "model.glb")
    report = json.loads(cli("info", path, "--json", "--time", 0.5).out)
    assert [report["counts"][name] for name in ("objects", "triangles", "vertices", "images")] == [1, 2, 4, 1]
    assert (report["bounds"]["min"], report["bounds"]["max"]) == ([-2, -1, 1], [2, 1, 1])
    assert report["materials"][0]["maps"] == {"base_color_map": [3, 2]}
    assert report["animations"] == [{"name": "Slide", "duration": 1.5}]
    assert (report["extensions"], report["ignored_extensions"]) == (gltf.tree["extensionsUsed"], ["ACME_sparkle"])
    text = cli("info", path).out
    assert all(part in text for part in ("triangles 2", "0: Slide (1.5 s)", "ACME_sparkle (ignored)", "oak?[2J"))
    refusal = cli("info", path, "--strict")
    assert (refusal.status, refusal.out) == (1, "")
    assert refusal.err.startswith(f"error: {path}: the optional extension ACME_sparkle")
