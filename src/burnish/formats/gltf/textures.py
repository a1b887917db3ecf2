"""glTF's textures, samplers and images as Textures."""

from typing import Any

import numpy as np

from burnish.formats.gltf import schema_materials as schema
from burnish.formats.gltf.document import Document, data_of, is_data_uri, item, spellings
from burnish.formats.image_pool import ImagePool
from burnish.scene import Texture

_WRAPS = {10497: "repeat", 33071: "clamp", 33648: "mirror"}
_FILTERS = {9728: "nearest", 9729: "linear", 9984: "nearest", 9985: "linear", 9986: "nearest", 9987: "linear"}
_WITHOUT_MIPMAPS = (9728, 9729)


class Textures:
    def __init__(self, document: Document, pool: ImagePool) -> None:
        self._document, self._gltf, self._source, self._pool = document, document.gltf, document.source, pool
        self._keys: dict[schema.Image, int | None] = {}  # the pool's key for each image, None for a missing one
        self._textures: dict[tuple[Any, ...], Texture] = {}
        for image in self._gltf.images:  # those of another variant or scene are never read
            if image.uri and not is_data_uri(image.uri):
                self._source.protect(spellings(image.uri)[0], self._source.folder)

    def request(self, info: schema.TextureInfo) -> None:
        """Have the texture's image decoded in the background."""
        index = self._image_index(info)
        if index is None:
            self._source.warn("one of its textures names no image in a supported format", "that map is left out")
        elif (image := item(self._gltf.images, index, "images")) not in self._keys:
            with self._source.at(f"images[{index}]"):
                self._keys[image] = self._start(image)

    def texture(self, info: schema.TextureInfo, uv_set: int) -> Texture | None:
        """None if the image is missing or damaged, which has been warned of."""
        index = self._image_index(info)
        if index is None or info.index is None:
            return None
        image_key = self._keys[self._gltf.images[index]]
        with self._source.at(f"images[{index}]"):
            pixels = self._pool.pixels(image_key)
        if pixels is None:
            return None
        sampler, transform = self._gltf.textures[info.index].sampler, info.extensions.transform
        if (key := (image_key, sampler, uv_set, transform)) not in self._textures:
            self._textures[key] = Texture(
                pixels, uv_set=uv_set, transform=uv_matrix(transform), **self._sampling(sampler)
            )
        return self._textures[key]

    def _image_index(self, info: schema.TextureInfo) -> int | None:
        """Where there is a choice, Basis comes last: it is made for GPU memory, and loses the most."""
        if info.index is None:
            return None
        texture = item(self._gltf.textures, info.index, "textures")
        choices = (texture.extensions.webp, texture, texture.extensions.basisu)
        return next((choice.source for choice in choices if choice and choice.source is not None), None)

    def _start(self, image: schema.Image) -> int | None:
        if image.buffer_view is not None:
            return self._pool.start(self._document.view(image.buffer_view))
        data = data_of(image.uri)
        return self._pool.start_named(*spellings(image.uri)) if data is None else self._pool.start(data)

    def _sampling(self, index: int | None) -> dict[str, Any]:
        if index is None:
            return {}
        sampler = item(self._gltf.samplers, index, "samplers")
        options = {
            "wrap_u": _WRAPS.get(sampler.wrap_s),
            "wrap_v": _WRAPS.get(sampler.wrap_t),
            "mag_filter": _FILTERS.get(sampler.mag_filter),
            "min_filter": _FILTERS.get(sampler.min_filter),
            "mipmaps": sampler.min_filter not in _WITHOUT_MIPMAPS,
        }
        if None in options.values():
            self._source.warn(f"samplers[{index}] has an unknown filter or wrap mode", "the default is used")
        return {name: value for name, value in options.items() if value is not None}


def uv_matrix(transform: schema.TextureTransform | None) -> np.ndarray | None:
    """KHR_texture_transform. V points down, so its counter-clockwise turn has the sines this way round."""
    if transform is None or (transform.offset, transform.rotation, transform.scale) == ((0, 0), 0, (1, 1)):
        return None
    cos, sin = np.cos(transform.rotation), np.sin(transform.rotation)
    return np.column_stack([np.array([[cos, sin], [-sin, cos]]) * transform.scale, transform.offset])
