"""From the bytes of a .glb or .gltf file to its checked JSON and its binary chunk."""

import json
import re
import struct
from typing import Any

import msgspec

from burnish.errors import BurnishError
from burnish.formats.gltf.schema import Gltf, Header, is_supported
from burnish.formats.source import Source

_KHRONOS_EXTENSION = re.compile(rb'"((?:KHR|EXT)_\w+)"\s*:\s*\{')
_OPTIONAL_INDICES = {"camera", "index", "indices", "material", "mesh", "sampler", "scene", "skin", "source"}
_TOO_DEEP = "its JSON nests past the limit of about 1,000 levels"


def open_container(source: Source, data: bytes) -> tuple[Gltf, memoryview | None, dict[str, bool]]:
    """The JSON, the binary chunk, and the extensions in use with whether each is supported."""
    text, binary = _chunks(data) if data.startswith(b"glTF") else (data, None)
    text = text.removeprefix(b"\xef\xbb\xbf").rstrip(b"\0")
    try:
        gltf = _decoded(text)
    except (msgspec.DecodeError, UnicodeDecodeError) as complaint:
        gltf = _decoded_leniently(text)
        source.warn(f"its JSON breaks the specification ({complaint})", "it is read as far as its meaning is clear")
    except RecursionError:
        raise BurnishError(_TOO_DEEP) from None
    _check_header(gltf)
    undeclared = (name.decode() for name in _KHRONOS_EXTENSION.findall(text))
    extensions = {name: is_supported(name) for name in sorted({*gltf.extensions_used, *undeclared})}
    for name, is_read in extensions.items():
        if not is_read:
            source.warn(f"the optional extension {name} is not supported", "it is ignored")
    return gltf, binary, extensions


def _chunks(data: bytes) -> tuple[bytes, memoryview | None]:
    if len(data) < 20:
        raise BurnishError(f"the file is cut short: it ends at byte {len(data)}, inside the GLB header")
    version, length = struct.unpack_from("<II", data, 4)
    if version != 2:
        raise BurnishError(f"it is GLB version {version}, and only version 2 is supported")
    if length > len(data):
        raise BurnishError(f"the file is cut short: it ends at byte {len(data):,} of {length:,}")
    chunks: dict[bytes, memoryview] = {}
    start = 12
    while start + 8 <= length and len(chunks) < 2:  # the specification puts JSON first and BIN second
        size, kind = struct.unpack_from("<I4s", data, start)
        if start + 8 + size > len(data):
            raise BurnishError(f"the chunk at byte {start:,} claims {size:,} bytes, past the end of the file")
        if kind in chunks:
            break
        chunks[kind] = memoryview(data)[start + 8 : start + 8 + size]
        start += 8 + size
    if b"JSON" not in chunks:
        raise BurnishError("there is no JSON chunk at byte 12")
    return bytes(chunks[b"JSON"]), chunks.get(b"BIN\0")


def _decoded(text: bytes) -> Gltf:
    try:
        return msgspec.json.decode(text, type=Gltf)
    except msgspec.ValidationError:  # the specification lets an integer be written as 3.0 or 3e0, and msgspec does not
        return msgspec.convert(msgspec.json.Decoder(float_hook=_number).decode(text), Gltf)


def _number(text: str) -> float:
    value = float(text)
    return int(value) if value.is_integer() and abs(value) < 1 << 53 else value


def _decoded_leniently(text: bytes) -> Gltf:
    """Read what careless exporters write: null, NaN or -1 for "none", "1" for 1, names that are not UTF-8."""
    try:
        tree = json.loads(
            text.decode(errors="replace"),
            parse_float=_number,
            parse_constant=lambda _: None,
            object_hook=_without_blanks,
        )
        _check_header(msgspec.convert(tree, Header, strict=False))
        return msgspec.convert(tree, Gltf, strict=False)
    except json.JSONDecodeError as error:
        if not text.lstrip().startswith(b"{"):
            raise BurnishError(f"it is not glTF: it starts with {text[:12]!r}, not 'glTF' or '{{'") from None
        place = f"line {error.lineno}, column {error.colno}"
        raise BurnishError(f"its JSON is cut short or damaged at {place}: {error.msg}") from None
    except (msgspec.ValidationError, ValueError) as error:
        raise BurnishError(f"it is not valid glTF: {error}".replace("`$.", "`")) from None
    except RecursionError:
        raise BurnishError(_TOO_DEEP) from None


def _without_blanks(fields: dict[str, Any]) -> dict[str, Any]:
    return {
        key: str(value) if key == "name" else value
        for key, value in fields.items()
        if value is not None and value != [] and not (key in _OPTIONAL_INDICES and value == -1)
    }


def _check_header(header: Header) -> None:
    if header.asset is None:
        raise BurnishError("it is JSON but not glTF: it has no `asset`")
    if not re.fullmatch(r"2(\.\d+)*", str(header.asset.version)):
        raise BurnishError(f"it is glTF {header.asset.version}, and only glTF 2 is supported")
    if not re.fullmatch(r"2(\.0)*", str(header.asset.min_version)):
        raise BurnishError(f"it needs a reader of glTF {header.asset.min_version}, and only 2.0 is supported")
    if missing := [name for name in header.extensions_required if not is_supported(name)]:
        raise BurnishError(f"it requires the extension {' and '.join(missing)}, which is not supported")
