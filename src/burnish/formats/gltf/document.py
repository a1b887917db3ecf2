"""A glTF file's JSON with the bytes that it points to."""

import binascii
from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar
from urllib.parse import unquote, unquote_to_bytes

from burnish.errors import BurnishError
from burnish.formats.gltf.compression import decode_meshopt
from burnish.formats.gltf.container import open_container
from burnish.formats.limits import check_limit
from burnish.formats.source import Source, read_file

T = TypeVar("T")


def item(items: Sequence[T], index: int, name: str) -> T:
    """What an index in the file refers to."""
    if index >= len(items):
        raise BurnishError(f"{name}[{index}] is out of range: there are {len(items)}")
    return items[index]


class Document:
    """Buffers are read, and views decompressed, once each and only if they are used."""

    def __init__(self, source: Source, data: bytes) -> None:
        self.source = source
        self.gltf, self._binary, self.extensions = open_container(source, data)
        self._buffers: dict[int, memoryview] = {}
        self._files: dict[Path, bytes] = {}
        self._views: dict[int, memoryview] = {}
        self._unpacked = 0

    def reserve(self, size: int) -> None:
        """Count bytes that decompression or a sparse accessor is about to make."""
        self._unpacked += size
        check_limit("bytes unpacked", self._unpacked)

    def view(self, index: int) -> memoryview:
        if index not in self._views:
            view = item(self.gltf.buffer_views, index, "bufferViews")
            with self.source.at(f"bufferViews[{index}]"):
                if packed := view.extensions.khr_meshopt or view.extensions.ext_meshopt:
                    data = self._slice(packed.buffer, packed.byte_offset, packed.byte_length)
                    self.reserve(packed.count * packed.byte_stride)
                    self._views[index] = decode_meshopt(data, packed)
                else:
                    self._views[index] = self._slice(view.buffer, view.byte_offset, view.byte_length)
        return self._views[index]

    def _slice(self, buffer: int, start: int, length: int) -> memoryview:
        if buffer not in self._buffers:
            self._buffers[buffer] = self._read_buffer(buffer)
        data = self._buffers[buffer]
        if start + length > len(data):
            raise BurnishError(f"it ends at byte {start + length:,}, but buffers[{buffer}] has {len(data):,}")
        return data[start : start + length]

    def _read_buffer(self, index: int) -> memoryview:
        buffer = item(self.gltf.buffers, index, "buffers")
        with self.source.at(f"buffers[{index}]"):
            name, data = "its data", data_of(buffer.uri) if buffer.uri else self._binary if index == 0 else None
            if data is None and not buffer.uri:
                raise BurnishError("it has no uri, and there is no binary chunk for it")
            if data is None:
                path = self.source.find(*spellings(buffer.uri))
                if path not in self._files:
                    with self.source.at(path.name):
                        self._files[path] = read_file(path)
                name, data = path.name, self._files[path]
            if len(data) + 3 < buffer.byte_length:  # some exporters count padding that they do not write
                raise BurnishError(f"{name} is cut short: it has {len(data):,} bytes of {buffer.byte_length:,}")
            return memoryview(data)


def spellings(uri: str) -> tuple[str, str]:
    """Names should be percent-encoded, but a % may also stand for itself."""
    return unquote(uri), uri


def is_data_uri(uri: str) -> bool:
    return uri[:5].lower() == "data:"


def data_of(uri: str) -> bytes | None:
    """The bytes of a data URI, and None for any other."""
    if not is_data_uri(uri):
        return None
    header, _, payload = uri.partition(",")
    if not header.lower().endswith(";base64"):
        return unquote_to_bytes(payload)
    try:
        return binascii.a2b_base64(unquote(payload) + "==")  # padding is often left off; too much does no harm
    except ValueError as error:
        raise BurnishError(f"its data URI is not valid base64: {error}") from None
