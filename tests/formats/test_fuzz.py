"""Seeded mutations of small files: each must load, or raise a BurnishError that names it.

BURNISH_FUZZ sets how many of each kind are tried.
"""

import copy
import os
import random
from functools import reduce
from operator import getitem

import DracoPy
import meshopt
import numpy as np
import pytest
from gltf_builder import QUAD, QUAD_INDICES, Builder, colored, encoded, glb, solid_ktx2

import burnish as bn
from burnish.formats import read_model
from burnish.formats.summary import summarize

ROUNDS = int(os.environ.get("BURNISH_FUZZ", "200"))
ODD_VALUES = [None, True, -1, 0, 1, 2, 3, 4, 7, 255, 5121, 5126, 2**31, 2**64, 0.5, -1e39, 1e308, float("nan")]
ODD_VALUES += ["", "VEC4", "SCALAR", "CUBICSPLINE", "weights", "a\0b", "\ud800", "x" * 5000, "data:", [], [0], {}]
ODD_WORDS = [b"", b"-1", b"0", b"7", b"1e99", b"nan", b"9" * 30, b"/", b"1//", b"\n", b"\xff", b"\0", b"list", b"f"]

OBJ = b"""mtllib a.mtl
v 0 0 0 1 0 0\nv 2 0 0\nv 2 2 0\nv 1 0.5 0\nv 0 2 0\nvt 0 0\nvt 1 1\nvn 0 0 1
usemtl a\ns 1\nf 1/1 2/2 3/1 4/2 5/1\ng b\nf -1//1 -2//1 -3//1\nf 1 2 3\nl 1 2 3\np 1
"""
MTL = b"""newmtl a\nKd 1 0 0\nNs 9\nTr 0.5\nanisor 0.2
map_Kd -s 2 2 -o 1 a.png\nmap_d a.png\nbump -bm 2 a.png\nmap_Pm a.png
"""
PLY = b"""ply\nformat ascii 1.0\ncomment TextureFile a.png\nelement vertex 4
property float x\nproperty float y\nproperty float z\nproperty uchar red\nproperty uchar green\nproperty uchar blue
element face 2\nproperty list uchar int vertex_indices\nproperty list uchar float texcoord\nproperty int texnumber
element edge 1\nproperty int vertex1\nproperty int vertex2\nend_header
0 0 0 1 2 3\n1 0 0 1 2 3\n1 1 0 1 2 3\n0 1 0 1 2 3\n3 0 1 2 6 0 0 1 0 1 1 0\n4 0 1 2 3 8 0 0 0 0 0 0 0 0 1\n0 1
"""
STL = b"solid a\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\nendloop\nendfacet\nendsolid"


def model_with_everything():
    gltf = Builder()
    moved = {"KHR_texture_transform": {"offset": [1, 0], "rotation": 1, "scale": [2, 2], "texCoord": 0}}
    texture = gltf.texture(np.full((2, 2, 4), 200), {"wrapS": 33071, "minFilter": 9728}, extensions=moved)
    layers = {
        "KHR_materials_pbrSpecularGlossiness": {"glossinessFactor": 0.5, "specularGlossinessTexture": texture},
        "KHR_materials_anisotropy": {"anisotropyStrength": 1, "anisotropyRotation": 1},
        "KHR_materials_transmission": {
            "transmissionFactor": 1,
            "transmissionTexture": gltf.texture(solid_ktx2([9] * 4)),
        },
    }
    joint = gltf.node(rotation=[0, 0, 0, 1], camera=0, extensions={"KHR_lights_punctual": {"light": 0}})
    gltf.add("cameras", type="perspective", perspective={"yfov": 1, "znear": 1, "zfar": 9})
    light = {"type": "spot", "range": 3, "color": [1, 1, 1], "spot": {"outerConeAngle": 1}}
    gltf.tree["extensions"] = {"KHR_lights_punctual": {"lights": [light]}}
    skin = gltf.add("skins", joints=[joint], inverseBindMatrices=gltf.accessor([np.eye(4).ravel()]))
    body = gltf.quad(
        colored(texture, normalTexture=texture, alphaMode="MASK", extensions=layers),
        node={"skin": skin, "weights": [0.5]},
        TANGENT=[[1, 0, 0, 1]] * 4,
        COLOR_0=np.full((4, 4), 9, np.uint8),
        JOINTS_0=np.zeros((4, 4), np.uint8),
        WEIGHTS_0=[[1, 0, 0, 0]] * 4,
    )
    sparse = {
        "count": 1,
        "indices": {"bufferView": gltf.view(b"\1"), "componentType": 5121},
        "values": {"bufferView": 2},
    }
    gltf.tree["meshes"][0]["primitives"][0]["targets"] = [{"POSITION": gltf.describe(QUAD, sparse=sparse)}]
    gltf.animate(joint, "rotation", [0, 1], [[0, 0, 0, 1], [0, 1, 0, 0]])
    gltf.animate(body, "weights", [0, 1], [0, 1, 0, 0, 1, 0], "CUBICSPLINE")

    draco = {"bufferView": gltf.view(DracoPy.encode(QUAD, QUAD_INDICES.reshape(2, 3))), "attributes": {"POSITION": 0}}
    instancing = {"EXT_mesh_gpu_instancing": {"attributes": {"SCALE": gltf.accessor([[1, 2, 3]] * 2)}}}
    gltf.shape(gltf.describe(QUAD), extensions={"KHR_draco_mesh_compression": draco}, node={"extensions": instancing})
    packed = gltf.tree["bufferViews"][gltf.view(meshopt.encode_gltf_buffer(QUAD, "ATTRIBUTES"))]
    packed = {"EXT_meshopt_compression": packed | {"count": 4, "byteStride": 12, "mode": "ATTRIBUTES"}}
    view = gltf.add("bufferViews", buffer=0, byteLength=48, extensions=packed)
    child = gltf.add("nodes", mesh=0, matrix=np.eye(4).ravel().tolist())
    gltf.shape(gltf.describe(QUAD, bufferView=view), mode=5, node={"children": [child], "scale": [1, 1, 1]})
    return gltf


def places(tree, path=()):
    for key, value in tree.items() if isinstance(tree, dict) else enumerate(tree) if isinstance(tree, list) else ():
        yield (*path, key)
        yield from places(value, (*path, key))


def with_odd_json(rng, gltf):
    tree = copy.deepcopy(gltf.tree)
    for _ in range(rng.randint(1, 2)):
        *path, key = rng.choice(list(places(tree)))
        if rng.random() < 0.2:
            del reduce(getitem, path, tree)[key]
        else:
            reduce(getitem, path, tree)[key] = copy.copy(rng.choice(ODD_VALUES))
    return glb(tree, bytes(gltf.binary))


def with_odd_bytes(rng, data):
    data = bytearray(data)
    for _ in range(rng.randint(1, 4)):
        data[rng.randrange(len(data))] = rng.choice([0, 0x7F, 0x80, 0xFF, rng.randrange(256)])
    return bytes(data)


def with_odd_words(rng, text):
    words = text.replace(b"\n", b" \n ").split(b" ")
    for _ in range(rng.randint(1, 3)):
        words[rng.randrange(len(words))] = rng.choice(ODD_WORDS + words)
    return b" ".join(words)


MUTATIONS = {
    "json.glb": with_odd_json,
    "binary.glb": lambda rng, gltf: glb(gltf.tree, with_odd_bytes(rng, gltf.binary)),
    "container.glb": lambda rng, gltf: with_odd_bytes(rng, (data := glb(gltf.tree, gltf.binary))[:40]) + data[40:],
    "a.obj": lambda rng, _: with_odd_words(rng, OBJ),
    "a.mtl": lambda rng, _: with_odd_words(rng, MTL),
    "a.ply": lambda rng, _: with_odd_words(rng, PLY),
    "a.stl": lambda rng, _: with_odd_words(rng, STL),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", MUTATIONS)
def test_mutated_files(tmp_path, name):
    gltf = model_with_everything()
    for file, data in {"a.obj": OBJ, "a.mtl": MTL, "a.png": encoded([[[128, 128, 255]]])}.items():
        (tmp_path / file).write_bytes(data)
    model = tmp_path / name.replace("mtl", "obj")
    loaded = 0
    for seed in range(ROUNDS):
        (tmp_path / name).write_bytes(MUTATIONS[name](random.Random(seed), gltf))
        try:
            contents = read_model(model, animation=seed % 2 if "glb" in name else None, time=0.5)
            assert np.isfinite(summarize(contents)["bounds"]["size"]).all()
            loaded += 1
        except bn.BurnishError as error:
            assert str(error).startswith(str(model))
        except BaseException as error:
            error.add_note(f"with seed {seed}")
            raise
    assert loaded, "no mutation got through the reader, so its far end was not tried"
