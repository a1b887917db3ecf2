"""What the studio's tests share."""

import numpy as np
from gltf_builder import Builder

from burnish.images import encode_image

MIDDLE = (0.5, 0.5)
MODEL = """//! A plain model.
//! formula: f = \\frac{\\rho}{\\pi}
struct Parameters {
    tone: vec3f, // = 0.5 in [0, 1]: Its colour.
}
fn brdf(p: Parameters, l: vec3f, v: vec3f) -> Lobes {
    return Lobes(p.tone / PI, vec3f(0.0));
}
"""


def colour_at(pixels, across):
    return pixels[len(pixels) // 2, int(across * pixels.shape[1]), :3]


def brightness(pixels):
    return pixels[..., :3].mean(-1) * pixels[..., 3] / 255


def centre(weights):
    """From 0 to 1, across and down."""
    rows, columns = np.indices(weights.shape)
    return np.array([(columns * weights).sum(), (rows * weights).sum()]) / weights.sum() / weights.shape[::-1]


def differing(a, b):
    return (np.abs(brightness(a) - brightness(b)) > 3).mean()


def save_outside(path, content):
    """As another program's editor does."""
    scratch = path.with_name(".saving")
    scratch.write_bytes(content.encode() if isinstance(content, str) else content)
    scratch.replace(path)


def plain_image(colour, suffix=".png"):
    """A file of one colour, from 0 to 1."""
    pixels = np.full((4, 8, 3), colour, np.float32)
    return encode_image(pixels if suffix != ".png" else (255 * pixels).astype(np.uint8), suffix)


def textured(stem, texture):
    """The files of a square that faces the camera, but for its texture."""
    corners = "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nvt 0 0\n"
    return {
        f"{stem}.obj": f"mtllib {stem}.mtl\nusemtl paint\n{corners}f 1/1 2/1 3/1 4/1\n".encode(),
        f"{stem}.mtl": f"newmtl paint\nKd 1 1 1\nmap_Kd {texture}\n".encode(),
    }


def model_with_everything(path):
    """A red card with a blue variant, an animation and a camera; and a second scene that adds a spike."""
    model = Builder()
    red, blue = (
        {"pbrMetallicRoughness": {"baseColorFactor": [*rgb, 1], "metallicFactor": 0}} for rgb in ([1, 0, 0], [0, 0, 1])
    )
    card = model.quad(red, node={"name": "card"})
    mappings = [{"material": model.add("materials", **blue), "variants": [0]}]
    model.tree["meshes"][0]["primitives"][0]["extensions"] = {"KHR_materials_variants": {"mappings": mappings}}
    model.tree["extensions"] = {"KHR_materials_variants": {"variants": [{"name": "blue"}]}}
    model.animate(card, "translation", [0, 2], [(0, 0, 0), (2, 0, 0)], name="Slide")
    lens = model.add("cameras", name="front", type="perspective", perspective={"yfov": 0.8, "znear": 0.1})
    model.node(name="front", camera=lens, translation=[0, 0, 6])
    spike = model.shape(node={"name": "spike", "translation": [-2.5, 0, 0]})
    model.add("scenes", name="Pair", nodes=list(model.tree["scenes"][0]["nodes"]))
    model.tree["scenes"][0]["nodes"].remove(spike)
    return model.save(path)
