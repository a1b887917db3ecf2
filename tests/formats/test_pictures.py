"""The verdicts that Khronos's sample models show in their pictures, as pixel tests on files of our own."""

import numpy as np
import pytest
from gltf_builder import QUAD, QUAD_INDICES, QUAD_UVS, UNLIT, colored, encoded
from numpy.testing import assert_allclose

import burnish as bn
from burnish.formats import MODEL_SUFFIXES

R, G, B, W, K = np.eye(3)[0], np.eye(3)[1], np.eye(3)[2], np.ones(3), np.zeros(3)
CORNERS = 255 * np.array([[R, G], [B, W]])
NEAREST = {"magFilter": 9728, "minFilter": 9728}
FRONT = bn.Camera.orthographic((0, 0, 5), height=2)


@pytest.fixture(scope="module")
def renderer():
    with bn.Renderer() as renderer:
        yield renderer


@pytest.fixture
def see(renderer, load):
    """The radiance of the square from -1 to 1 in x and y, at the middle of each of `cells`² cells."""

    def run(cells=2, scene=None, camera=FRONT):
        frame = renderer.render(scene or load(), camera, size=32, passes=["radiance"], shadows=False, quality="draft")
        assert np.isfinite(frame.radiance).all()
        return frame.radiance[16 // cells :: 32 // cells, 16 // cells :: 32 // cells]

    return run


def moved(**fields):
    return {"KHR_texture_transform": fields}


def painted(color, **material):
    return {"pbrMetallicRoughness": {"baseColorFactor": [*map(float, color), 1][:4], "metallicFactor": 0}, **material}


def light_from(gltf, rotation):
    gltf.tree["extensions"] = {"KHR_lights_punctual": {"lights": [{"type": "directional", "intensity": np.pi}]}}
    gltf.node(rotation=rotation, extensions={"KHR_lights_punctual": {"light": 0}})


@pytest.mark.parametrize(
    ("info", "expected"),
    [
        ({}, [[R, G], [B, W]]),
        ({"texCoord": 1}, [[W, B], [G, R]]),
        ({"extensions": moved(texCoord=1)}, [[W, B], [G, R]]),
        ({"extensions": moved(offset=[0.5, 0])}, [[G, R], [W, B]]),
        ({"extensions": moved(rotation=np.pi / 2)}, [[B, R], [W, G]]),  # the image turns clockwise
        ({"extensions": moved(offset=[0, 1], rotation=np.pi / 2, scale=[0.5, 0.5])}, [[B, B], [B, B]]),
        ({"extensions": moved(offset=[0, 1], rotation=np.pi / 2, scale=[1, 0.5])}, [[B, R], [B, R]]),
    ],
)
def test_texture_coordinates_sets_and_transforms(gltf, see, info, expected):
    gltf.quad(colored(gltf.texture(CORNERS, NEAREST, **info), **UNLIT), TEXCOORD_1=1 - QUAD_UVS)
    assert_allclose(see()[..., :3], expected, atol=0.01)


@pytest.mark.parametrize(("wrap", "row"), [(10497, [R, G, R, G]), (33071, [R, G, G, G]), (33648, [R, G, G, R])])
def test_wrap_modes(gltf, see, wrap, row):
    gltf.quad(colored(gltf.texture(CORNERS, NEAREST | {"wrapS": wrap}), **UNLIT), TEXCOORD_0=2 * QUAD_UVS)
    picture = see(4)[..., :3]
    assert_allclose([picture[0], picture[2]], [row, row], atol=0.01)


def test_the_factor_srgb_texture_and_linear_vertex_colour_multiply(gltf, see):
    material = colored(gltf.texture([[188]]), **UNLIT)
    material["pbrMetallicRoughness"]["baseColorFactor"] = [1, 0.5, 1, 1]
    gltf.quad(material, COLOR_0=np.uint8([[255, 255, 51]] * 4))
    assert_allclose(see(1)[0, 0], [0.503, 0.251, 0.1, 1], atol=0.005)


@pytest.mark.parametrize(
    ("settings", "alphas"),
    [
        ({}, [1, 1, 1, 1]),
        ({"alphaMode": "MASK"}, [0, 0, 1, 1]),
        ({"alphaMode": "MASK", "alphaCutoff": 0.25}, [0, 1, 1, 1]),
        ({"alphaMode": "BLEND"}, [0, 0.4, 0.6, 1]),
    ],
)
def test_alpha_modes(gltf, see, settings, alphas):
    gltf.quad(colored(gltf.texture([[[255, alpha] for alpha in (0, 102, 153, 255)]], NEAREST), **settings, **UNLIT))
    assert_allclose(see(4)[1], np.outer(alphas, np.ones(4)), atol=0.01)


@pytest.mark.parametrize(
    ("scale", "parent", "double_sided", "is_seen"),
    [
        ([-1, 1, 1], [1, 1, 1], False, True),
        ([-1, 1, 1], [1, -1, 1], False, True),
        ([1, 1, 1], [1, 1, -1], False, False),
        ([1, 1, -1], [1, 1, 1], True, True),
        ([-1, 1, -1], [1, 1, 1], False, False),
    ],
)
def test_mirrors_keep_fronts_in_front_and_lit(gltf, see, scale, parent, double_sided, is_seen):
    matte = painted(W, doubleSided=double_sided, extensions={"KHR_materials_specular": {"specularFactor": 0}})
    gltf.node(children=[gltf.quad(matte, node={"scale": scale})], scale=parent)
    del gltf.tree["scenes"][0]["nodes"][0]
    light_from(gltf, [0, 0, 0, 1])
    assert_allclose(see(1)[0, 0], [is_seen] * 4, atol=0.02)


@pytest.mark.parametrize(
    ("uvs", "tangent"),
    [(QUAD_UVS, None), (QUAD_UVS, [1, 0, 0, 1]), (QUAD_UVS * [-1, 1], None), (QUAD_UVS * [-1, 1], [-1, 0, 0, -1])],
)
def test_green_in_a_normal_map_is_up_the_image(gltf, see, uvs, tangent):
    matte = painted(W, extensions={"KHR_materials_specular": {"specularFactor": 0}})
    tangents = {"TANGENT": [tangent] * 4} if tangent else {}
    gltf.quad(matte | {"normalTexture": gltf.texture([[[128, 191, 238]]])}, TEXCOORD_0=np.float32(uvs), **tangents)
    light_from(gltf, [-0.5, 0, 0, 0.75**0.5])  # from 60° above, and the map tilts the normal 30° up
    assert see(1)[0, 0, 0] == pytest.approx(0.75**0.5, abs=0.03)


def test_emissive_strength(gltf, see):
    gltf.quad(
        painted(K, emissiveFactor=[1, 0.5, 0], extensions={"KHR_materials_emissive_strength": {"emissiveStrength": 8}})
    )
    assert_allclose(see(1)[0, 0], [8, 4, 0, 1], atol=0.02)


def test_specular_glossiness_gold_matches_metallic_gold(gltf, see, load):
    gold = [1, 0.77, 0.34]
    old = {"diffuseFactor": [0, 0, 0, 1], "specularFactor": gold, "glossinessFactor": 0.7}
    for x, material in [
        (-1, {"extensions": {"KHR_materials_pbrSpecularGlossiness": old}}),
        (1, {"pbrMetallicRoughness": {"baseColorFactor": [*gold, 1], "roughnessFactor": 0.3}}),
    ]:
        gltf.quad(material, node={"translation": [x, 0, 0]})
    light_from(gltf, [0.1, 0, 0, 1])
    left, right = see()[0]
    assert right[0] > 0.3
    assert_allclose(left, right, rtol=0.03)


def test_points_lines_and_the_files_own_camera(gltf, renderer, load):
    gltf.shape([[-0.47, 0.47, 0]], mode=0, material=gltf.add("materials", **painted(R)))
    gltf.shape([[-1, -0.53, 0], [1, -0.53, 0]], mode=3, material=gltf.add("materials", **painted(G)))
    gltf.node(camera=gltf.add("cameras", type="perspective", perspective={"yfov": np.pi / 2}), translation=[0, 0, 1])
    scene = load()
    rgba = renderer.render(scene, scene.cameras[0], size=32, tonemap="none", quality="draft").rgba
    assert (rgba[8, 8, :3].tolist(), rgba[24, 20, :3].tolist()) == ([255, 0, 0], [0, 255, 0])
    assert not rgba[13:20, :, 3].any()


def test_degenerate_triangles_uvs_and_scales_stay_finite(gltf, see):
    bumpy = painted(W, normalTexture=gltf.texture([[[128, 128, 128]]]))
    gltf.quad(bumpy, TEXCOORD_0=[[np.nan, 0]] * 4)
    gltf.shape(QUAD, np.uint16([0, 0, 0, 0, 1, 1]), material=0, TEXCOORD_0=QUAD_UVS)
    gltf.shape(QUAD, QUAD_INDICES, node={"scale": [0, 0, 0]})
    gltf.shape(QUAD, QUAD_INDICES, node={"scale": [1, 1, 0], "translation": [1, 1, 1]})
    light_from(gltf, [0, 0, 0, 1])
    assert (see(4)[..., 3] == 1).all()


def test_an_objs_texture_is_upright(see, load_bytes, tmp_path):
    (tmp_path / "a.png").write_bytes(encoded(CORNERS.repeat(8, 0).repeat(8, 1)))
    (tmp_path / "a.mtl").write_text("newmtl a\nKd 0\nmap_Ke a.png")
    square = "".join(f"v {x} {y} 0\nvt {(x + 1) / 2} {(y + 1) / 2}\n" for x, y, _ in QUAD)
    scene = load_bytes("a.obj", f"mtllib a.mtl\nusemtl a\n{square}f 1/1 2/2 3/3 4/4\n")
    assert_allclose(see(scene=scene)[..., :3], CORNERS / 255, atol=0.01)


def test_every_corpus_model_loads_without_a_warning(corpus):
    paths = [path for path in (corpus / "models").rglob("*") if path.suffix.lower() in MODEL_SUFFIXES]
    assert paths
    for path in paths:
        assert bn.load(path, strict=True, time=0.3).objects
