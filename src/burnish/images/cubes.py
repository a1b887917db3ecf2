"""Containers for cubes with mips: KTX 2.0 and DDS in RGBA16F, and KTX 1.1 in R11G11B10F.

Levels are given largest first, each 6×N×N×4 float16.
"""

import struct
from collections.abc import Mapping, Sequence

import numpy as np

from burnish.errors import BurnishError

_KTX2_MAGIC = b"\xabKTX 20\xbb\r\n\x1a\n"
_KTX2_HEADER = struct.Struct("<12s9I4I2Q")
_KTX2_LEVEL = struct.Struct("<3Q")
_VK_RGBA16F = 97
_KTX1_MAGIC = b"\xabKTX 11\xbb\r\n\x1a\n"
_GL_RGB, _GL_R11G11B10F = 0x1907, 0x8C3A
_DXGI_RGBA16F = 10


def encode_ktx2(levels: Sequence[np.ndarray]) -> bytes:
    size, descriptor = levels[0].shape[1], _format_descriptor()
    notes = _key_values({"KTXwriter": b"Burnish\0"})
    descriptor_at = _KTX2_HEADER.size + _KTX2_LEVEL.size * len(levels)
    notes_at = descriptor_at + len(descriptor)
    padding = bytes(-(notes_at + len(notes)) % 8)
    layout = _VK_RGBA16F, 2, size, size, 0, 0, 6, len(levels), 0  # 2-byte words, no depth, layers or compression
    header = _KTX2_HEADER.pack(_KTX2_MAGIC, *layout, descriptor_at, len(descriptor), notes_at, len(notes), 0, 0)
    end, index = notes_at + len(notes) + len(padding) + sum(level.nbytes for level in levels), b""
    for level in levels:  # the index has the largest first, and the file has it last
        end -= level.nbytes
        index += _KTX2_LEVEL.pack(end, level.nbytes, level.nbytes)
    return b"".join([header, index, descriptor, notes, padding, *(level.data for level in reversed(levels))])


def _format_descriptor() -> bytes:
    """Khronos Data Format 1.3: linear BT.709 RGBA, as four signed 16-bit floats."""
    signed_float, channels = 0xC0, (0, 1, 2, 15)
    samples = b"".join(
        struct.pack("<HBB4xff", 16 * place, 15, signed_float | channel, -1, 1) for place, channel in enumerate(channels)
    )
    version, rgbsda, bt709, linear, texel_bytes = 2, 1, 1, 1, 8
    block = struct.pack("<4xHHBBB5xB7x", version, 24 + len(samples), rgbsda, bt709, linear, texel_bytes) + samples
    return struct.pack("<I", 4 + len(block)) + block


def _key_values(notes: Mapping[str, bytes]) -> bytes:
    entries = (key.encode() + b"\0" + value for key, value in sorted(notes.items()))
    return b"".join(struct.pack("<I", len(entry)) + entry + bytes(-len(entry) % 4) for entry in entries)


def decode_ktx2(data: bytes, name: str) -> list[np.ndarray]:
    """The levels of a file that `encode_ktx2` could have written."""
    try:
        magic, *layout = _KTX2_HEADER.unpack_from(data)
        kind, _, size, height, _, _, faces, count, compression = layout[:9]
        if (magic, kind, height, faces, compression) != (_KTX2_MAGIC, _VK_RGBA16F, size, 6, 0) or not size or not count:
            raise BurnishError(f"{name} is not an uncompressed RGBA16F KTX2 cube")
        levels = []
        for level in range(count):
            side, start = max(size >> level, 1), _KTX2_LEVEL.unpack_from(data, _KTX2_HEADER.size + 24 * level)[0]
            levels.append(np.frombuffer(data, "<f2", 24 * side * side, start).reshape(6, side, side, 4))
    except (struct.error, ValueError, OverflowError):
        raise BurnishError(f"{name} is cut short or damaged") from None
    return levels


def encode_ktx1(levels: Sequence[np.ndarray], notes: Mapping[str, bytes]) -> bytes:
    """With cmgen's header, which Filament's reader expects: the internal format stands in for the type too."""
    size, key_values = levels[0].shape[1], _key_values(notes)
    formats = _GL_R11G11B10F, 1, _GL_RGB, _GL_R11G11B10F, _GL_R11G11B10F
    header = struct.pack("<13I", 0x04030201, *formats, size, size, 0, 0, 6, len(levels), len(key_values))
    packed = (_r11g11b10(level) for level in levels)
    return b"".join([_KTX1_MAGIC, header, key_values, *(struct.pack("<I", p[0].nbytes) + p.tobytes() for p in packed)])


def _r11g11b10(halves: np.ndarray) -> np.ndarray:
    """These small floats are halves without the sign and the last 4 or 5 bits, so round those off."""
    bits = (halves[..., :3].view(np.uint16) & 0x7FFF).astype(np.uint32)
    red, green = (np.minimum((bits[..., channel] + 8) >> 4, 0x7BF) for channel in (0, 1))
    return red | green << 11 | np.minimum((bits[..., 2] + 16) >> 5, 0x3DF) << 22


def encode_dds(levels: Sequence[np.ndarray]) -> bytes:
    size = levels[0].shape[1]
    fields_present = 0x1 | 0x2 | 0x4 | 0x8 | 0x1000 | 0x20000  # caps, height, width, pitch, format and mip count
    caps, all_faces = 0x1000 | 0x8 | (0x400000 if len(levels) > 1 else 0), 0xFE00  # a texture, complex, with mips
    header = struct.pack("<4s7I44x", b"DDS ", 124, fields_present, size, size, 8 * size, 0, len(levels))
    header += struct.pack("<2I4s20x2I12x", 32, 0x4, b"DX10", caps, all_faces)
    texture_2d, cube, cubes = 3, 0x4, 1
    header += struct.pack("<5I", _DXGI_RGBA16F, texture_2d, cube, cubes, 0)
    return b"".join([header, *(level[face].data for face in range(6) for level in levels)])
