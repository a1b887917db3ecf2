"""MTL, as its specification and its exporters write it, and where a model's other files are found."""

import os
import sys

import numpy as np
import pytest
from gltf_builder import encoded
from simple_files import SQUARE

import burnish as bn
from burnish.overwriting import read_as

BLENDER = "# Blender 5.0.1 MTL File: 'None'\n"
PRINCIPLED = "Ns {}\nKa {ka} {ka} {ka}\nKd .9 .5 .2\nKs .5 .5 .5\nKe 0 0 0\nNi 1.5\nd 1\nillum {}"


@pytest.fixture
def load_material(load_bytes, tmp_path):
    def run(statements, header="", **images):
        (tmp_path / "my maps").mkdir()
        for name, pixels in images.items():
            (tmp_path / "my maps" / f"{name} 1.png").write_bytes(encoded(pixels))
        (tmp_path / "my lib.mtl").write_bytes(
            f"\ufeff{header}newmtl old oak\n{statements}\n".replace("\n", "\r\n").encode()
        )
        scene = load_bytes("a.obj", f"mtllib my lib.mtl\n{SQUARE}usemtl old oak\nf 1/1 2/2 3/3\n")
        return scene.objects[0].material, scene.warnings

    return run


def test_mtl_factors(load_material):
    m, warnings = load_material("Kd 0.1 0.2 0.3\n\tKs 0 0 0\nNs 30\nd 0.5\nKe 2 0 0\nNi 1.4\nPm 0.25\nillum 2")
    assert (m.name, m.base_color, m.specular, m.roughness, m.ior) == ("old oak", (0.1, 0.2, 0.3), 0, 0.5, 1.4)
    assert (m.opacity, m.coverage, m.emissive, m.metallic, warnings) == (0.5, "blend", (2, 0, 0), 0.25, [])


def test_mtl_maps(load_material):
    m, warnings = load_material(
        "Kd 0 0 0\nTr 1\nmap_Kd -s 2 4 1 -clamp on my maps\\wood 1.png\nmap_d my maps/holes 1.png\n"
        "MAP_BUMP -bm 0.5 my maps/dents 1.png\nmap_Pr my maps/holes 1.png\nmap_Ke gone.png\ndisp a.png",
        wood=[[[9, 8, 7]]],
        holes=[[0, 255]],
        dents=[[[128, 128, 255]]],
    )
    assert (m.base_color, m.opacity, m.coverage, m.normal_scale) == ((1, 1, 1), 1, "blend", 0.5)
    assert m.base_color_map.pixels.tolist() == [[[9, 8, 7, 0], [9, 8, 7, 255]]]
    assert (m.base_color_map.wrap_u, (m.base_color_map.transform @ [1, 1, 1]).tolist()) == ("clamp", [2, 1])
    assert (m.roughness, m.metallic_roughness_map.pixels[0, :, 1].tolist()) == (1, [0, 255])
    assert "my lib.mtl: old oak: the file 'gone.png' is missing" in warnings[0]
    assert "'disp' is not supported" in warnings[1]


@pytest.mark.parametrize("header", [BLENDER, "# Blender MTL File: 'a.blend'\n", ""])
@pytest.mark.parametrize(
    ("shininess", "illum", "ka", "wanted"), [(40, 2, 1, (0.8, 0)), (640, 3, 1, (0.2, 1)), (250, 6, 0.4, (0.5, 0.4))]
)
def test_blenders_roughness_and_metallic(load_material, header, shininess, illum, ka, wanted):
    m, warnings = load_material(PRINCIPLED.format(shininess, illum, ka=ka), header)
    assert ((m.roughness, m.metallic), warnings) == (pytest.approx(wanted), [])


def test_blender_is_known_by_its_order_where_a_map_replaces_a_number(load_material):
    m, _ = load_material(PRINCIPLED.format(40, 3, ka=1).replace("Kd .9 .5 .2\n", "") + "\nmap_Kd gone.png")
    assert (m.roughness, m.metallic) == pytest.approx((0.8, 1))


def test_blender_is_known_by_its_order_where_maps_replace_roughness_and_metallic(load_material):
    maps = "map_Ns my maps/r 1.png\nmap_refl my maps/m 1.png"
    m, warnings = load_material(
        f"Kd .9 .5 .2\nKs .5 .5 .5\nKe 0 0 0\nNi 1.5\nd 1\nillum 2\n{maps}", r=[[204]], m=[[51]]
    )
    assert (m.metallic_roughness_map.pixels[0, 0, 1:].tolist(), warnings) == ([204, 51], [])


def test_blenders_maps_and_pbr_extension(load_material):
    text = "Pc 4\nPcr 0.03\nTf 1 1 1\nmap_Ns my maps/r 1.png\nrefl my maps/m 1.png"
    m, warnings = load_material(text, BLENDER, r=[[204]], m=[[51]])
    assert (m.roughness, m.metallic, m.clearcoat, m.transmission, warnings) == (1, 1, 1, 1, [])
    assert m.metallic_roughness_map.pixels[0, 0, 1:].tolist() == [204, 51]


def test_other_exporters_ka_is_no_metal(load_material):
    m, _ = load_material("Ka 1 1 1\nNs 30\nillum 3\nTf 1 1 1")
    assert (m.metallic, m.roughness, m.transmission) == (0, 0.5, 0)


def test_mayas_habits(load_material):
    text = "illum 4\nKd 0 0 0\nTf .25 .25 .25\nmap_Kd gone.png\nbump my maps/n 1.png -bm 0.5"
    m, _ = load_material(text, n=[[[128, 128, 255]]])
    assert (m.opacity, m.base_color, m.normal_scale) == (0.25, (0.8, 0.8, 0.8), 0.5)


@pytest.mark.parametrize(
    ("inside", "outside", "coverage"), [(255, 0, "mask"), (128, 255, "blend"), (255, 255, "opaque"), (0, 0, "opaque")]
)
def test_alpha_in_the_colour_map(load_material, inside, outside, coverage):
    leaf = np.full((32, 32, 4), outside)
    leaf[8:16, 8:16] = inside
    assert load_material("d 1\nmap_Kd my maps/leaf 1.png", leaf=leaf)[0].coverage == coverage


@pytest.mark.parametrize(
    "name", ['"my maps/a 1.png"', "my%20maps/a%201.png", r"my\ maps/a\ 1.png", "my maps/a 1.png # b"]
)
def test_spellings_of_a_maps_name(load_material, name):
    m, warnings = load_material(f"map_Pr -imfchan b {name}", a=[[[1, 2, 3]]])
    assert (m.metallic_roughness_map.pixels[0, 0, 1], warnings) == (3, [])


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("d 0", "hide the whole model"),
        ("Kd 0,5 0 0", "not a comma"),
        ("Kd 1 0", "one number or three"),
        ("d 1\nnewmtl old oak", "more than once"),
        ("map_Ka a.png", "no `map_Kd`"),
    ],
)
def test_doubtful_materials_are_warned_of(load_material, text, said):
    m, (warning,) = load_material(text)
    assert m.opacity == 1 and said in warning


@pytest.mark.parametrize(("encoding", "names"), [("gbk", "红色 蓝色"), ("cp1251", "Стена Крыша"), ("cp932", "表 裏表")])
def test_names_in_a_code_page_stay_distinct(load_bytes, tmp_path, encoding, names):
    red, blue = names.split()
    (tmp_path / "a.mtl").write_text(f"newmtl {red}\nKd 1 0 0\nnewmtl {blue}\nKd 0 0 1\n", encoding)
    text = f"mtllib a.mtl\n{SQUARE}g {red}\nusemtl {red}\nf 1 2 3\nusemtl {blue}\nf 1 3 4\n"
    objects = load_bytes("a.obj", text.encode(encoding), strict=True).objects
    assert [item.material.base_color for item in objects] == [(1, 0, 0), (0, 0, 1)]
    assert all((item.name + item.material.name).isprintable() for item in objects)


@pytest.mark.parametrize("start", ["mtllib a.mtl\n", "usemtl old_oak\n", 'mtllib "a.mtl"\nusemtl "Old oak"\n'])
def test_a_material_is_found_despite_a_missing_or_loose_statement(load_bytes, tmp_path, start):
    (tmp_path / "a.mtl").write_text("newmtl old_oak\nKd 1 0 0\n")
    assert load_bytes("a.obj", f"{start}{SQUARE}f 1 2 3\n").objects[0].material.base_color == (1, 0, 0)


@pytest.fixture
def load_among(load_bytes, tmp_path):
    """Load shoe/meshes/a.obj, whose map is `name`, among images whose one pixel is their number."""

    def run(name, images, face="1/1 2/2 3/3", **options):
        for number, image in enumerate([*images, "shoe/meshes/a.obj", "mug/meshes/a.obj"]):
            (tmp_path / image).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / image).write_bytes(encoded([[number]]))
        (tmp_path / "shoe/meshes/a.mtl").write_text(f"newmtl a\nmap_Kd {name}\n")
        scene = load_bytes("shoe/meshes/a.obj", f"mtllib a.mtl\n{SQUARE}usemtl a\nf {face}\n", **options)
        texture = scene.objects[0].material.base_color_map
        return texture and texture.pixels.item(), " ".join(scene.warnings)

    return run


@pytest.mark.parametrize(
    ("name", "images", "found"),
    [
        ("../images/t.png", ["shoe/images/t.png", "shoe/meshes/t.png"], 0),
        (r"..\Images\T.PNG", ["shoe/images/t.png"], 0),
        ("t.png", ["mug/materials/textures/t.png", "shoe/materials/textures/t.png", "t.png"], 1),
        (r"C:\art\t.png", ["shared/wood/old/t.png"], 0),
        ("t.png", ["mug/materials/textures/t.png"], None),
        ("../", [], None),
    ],
)
def test_files_are_sought_under_the_root_nearest_first(load_among, tmp_path, name, images, found):
    assert load_among(name, images, root=tmp_path)[0] == found


def test_a_texture_outside_the_root_is_unread_but_protected(load_among, tmp_path):
    for options in ({}, {"root": tmp_path / "shoe"}):
        found, said = load_among("../../t.png", ["t.png"], **options)
        assert found is None and "--root" in said
    assert read_as(tmp_path / "t.png") and read_as(tmp_path / "shoe/meshes/a.mtl")
    with pytest.raises(bn.BurnishError, match="root must be a folder"):
        load_among("t.png", [], root=tmp_path / "t.png")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have no file names that are not Unicode")
def test_a_maps_name_may_hold_the_byte_of_a_backslash(load_bytes, tmp_path):
    name = "表示.png".encode("cp932")
    (tmp_path / os.fsdecode(name)).write_bytes(encoded([[7]]))
    (tmp_path / "a.mtl").write_bytes(b"newmtl a\nmap_Kd %b\n" % name)
    (item,) = load_bytes("a.obj", f"mtllib a.mtl\n{SQUARE}usemtl a\nf 1/1 2/2 3/3\n", strict=True).objects
    assert item.material.base_color_map.pixels.item() == 7


@pytest.mark.parametrize("image", ["t.png", "wood/t.png"])
def test_a_library_in_its_own_folder_finds_maps_from_the_models(load_bytes, tmp_path, image):
    for name, data in {image: encoded([[7]]), "libraries/a.mtl": f"newmtl a\nmap_Kd {image}\n".encode()}.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(data)
    (item,) = load_bytes("a.obj", f"mtllib libraries/a.mtl\n{SQUARE}usemtl a\nf 1/1 2/2 3/3\n").objects
    assert item.material.base_color_map.pixels.item() == 7


def test_maps_need_uvs(load_among):
    found, said = load_among("t.png", ["shoe/meshes/t.png"], face="1 2 3")
    assert found is None and "no UVs" in said


@pytest.mark.parametrize(
    ("header", "d", "color"), [(BLENDER, 0, (1, 1, 1)), (BLENDER, 0.5, (1, 1, 1)), ("", 1, (1, 0, 0))]
)
def test_blenders_maps_replace_its_numbers(load_material, header, d, color):
    maps = "map_Kd my maps/leaf 1.png\nmap_d my maps/leaf 1.png"
    material, _ = load_material(f"Kd 1 0 0\nd {d}\n{maps}", header, leaf=[[[0, 99, 0, 255], [0, 99, 0, 0]]])
    assert (material.opacity, material.base_color) == (1, color)
