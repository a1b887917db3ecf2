"""Small glTF files for the tests, and large ones for the benchmark."""

import base64
import io
import json
import struct

import numpy as np
from PIL import Image

TRIANGLE = np.float32([[0, 0, 0], [1, 0, 0], [0, 1, 0]])
QUAD = np.float32([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]])
QUAD_UVS = np.float32([[0, 1], [1, 1], [1, 0], [0, 0]])
QUAD_INDICES = np.uint16([0, 1, 2, 0, 2, 3])
UNLIT = {"extensions": {"KHR_materials_unlit": {}}}

_COMPONENTS = {"int8": 5120, "uint8": 5121, "int16": 5122, "uint16": 5123, "uint32": 5125, "float32": 5126}
_TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}


def encoded(pixels, kind="png", **options):
    image = pixels if isinstance(pixels, Image.Image) else Image.fromarray(np.uint8(pixels))
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def data_uri(data, mime="application/octet-stream"):
    return f"data:{mime};base64,{base64.b64encode(data).decode()}"


def glb(tree, binary):
    text = json.dumps(tree).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(binary), b"BIN\0") + binary
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


class Builder:
    """Each method adds one thing and returns its index. `tree` is the JSON, open to edits."""

    def __init__(self):
        self.tree = {"asset": {"version": "2.0"}, "scenes": [{"nodes": []}], "buffers": [{"byteLength": 0}]}
        self.binary = bytearray()

    def add(self, kind, **fields):
        self.tree.setdefault(kind, []).append(fields)
        return len(self.tree[kind]) - 1

    def view(self, data, **fields):
        start = len(self.binary)
        self.binary += data + bytes(-len(data) % 4)
        self.tree["buffers"][0]["byteLength"] = len(self.binary)
        return self.add("bufferViews", buffer=0, byteOffset=start, byteLength=len(data), **fields)

    def describe(self, values, **fields):
        """An accessor for values that are stored elsewhere."""
        kind = _TYPES[values.size // len(values)]
        return self.add(
            "accessors", componentType=_COMPONENTS[values.dtype.name], count=len(values), type=kind, **fields
        )

    def accessor(self, values, **fields):
        """A list is stored as floats, and an index is passed on."""
        if isinstance(values, int):
            return values
        values = np.float32(values) if isinstance(values, list) else values
        return self.describe(values, bufferView=self.view(values.tobytes()), **fields)

    def primitive(self, positions=TRIANGLE, indices=None, **fields):
        """Upper-case fields are attributes."""
        attributes = {name: fields.pop(name) for name in list(fields) if name.isupper()}
        attributes = {name: self.accessor(values) for name, values in {"POSITION": positions, **attributes}.items()}
        return {"attributes": attributes, **fields, **({} if indices is None else {"indices": self.accessor(indices)})}

    def node(self, **fields):
        """A root of the first scene."""
        self.tree["scenes"][0]["nodes"].append(self.add("nodes", **fields))
        return self.tree["scenes"][0]["nodes"][-1]

    def shape(self, *arrays, node=None, **fields):
        """A root node with a mesh of one primitive."""
        return self.node(mesh=self.add("meshes", primitives=[self.primitive(*arrays, **fields)]), **(node or {}))

    def quad(self, material, node=None, **attributes):
        """The square from -1 to 1 that faces +Z."""
        attributes = {"TEXCOORD_0": QUAD_UVS, "NORMAL": [[0, 0, 1]] * 4, **attributes}
        return self.shape(QUAD, QUAD_INDICES, material=self.add("materials", **material), node=node, **attributes)

    def texture(self, image, sampler=None, **info):
        """A textureInfo for pixels, an image file's bytes, or a URI."""
        if isinstance(image, str):
            source = self.add("images", uri=image)
        else:
            source = self.add("images", bufferView=self.view(image if isinstance(image, bytes) else encoded(image)))
        sampling = {} if sampler is None else {"sampler": self.add("samplers", **sampler)}
        return {"index": self.add("textures", source=source, **sampling), **info}

    def animate(self, node, path, times, values, interpolation="LINEAR", **fields):
        sampler = {"input": self.accessor(times), "output": self.accessor(values), "interpolation": interpolation}
        channel = {"sampler": 0, "target": {"node": node, "path": path}}
        return self.add("animations", samplers=[sampler], channels=[channel], **fields)

    def save(self, path):
        if path.suffix.lower() == ".glb":
            path.write_bytes(glb(self.tree, bytes(self.binary)))
        else:
            self.tree["buffers"][0].setdefault("uri", data_uri(self.binary))
            path.write_text(json.dumps(self.tree, indent=1))
        return path


def colored(texture, **material):
    return {"pbrMetallicRoughness": {"baseColorTexture": texture}, **material}


def solid_ktx2(rgba):
    """A 4×4 KTX2 image of one UASTC block in its solid-colour mode."""
    block = (0x17 | int.from_bytes(bytes(rgba), "little") << 5).to_bytes(16, "little")
    sample = struct.pack("<HBB4xII", 0, 127, 3, 0, 0xFFFFFFFF)
    descriptor = struct.pack("<IIHH4B4BB7x", 44, 0, 2, 40, 166, 1, 2, 0, 3, 3, 0, 0, 16) + sample
    header = b"\xabKTX 20\xbb\r\n\x1a\n" + struct.pack("<13I2Q", 0, 1, 4, 4, 0, 0, 1, 1, 0, 104, 44, 0, 0, 0, 0)
    return (header + struct.pack("<3Q", 160, 16, 16) + descriptor).ljust(160, b"\0") + block
