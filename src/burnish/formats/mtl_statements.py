"""The text of an MTL file: each material's statements, and the numbers and options in them."""

import math
import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote

from burnish.errors import BurnishError
from burnish.formats.source import Source, read_file
from burnish.formats.text import decoded, plain_text

_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?"
_OPTION = re.compile(
    rf"(?<!\S)-(?:(bm|boost|texres)\s+({_NUMBER})|(mm|o|s|t)((?:\s+{_NUMBER}){{1,3}})"
    r"|(blendu|blendv|cc|clamp|colorspace|imfchan|type)\s+(\S+))(?!\S)",
    re.IGNORECASE,
)
_SYNONYMS = {"map_bump": "bump", "map_kn": "norm", "map_normal": "norm", "map_opacity": "map_d", "refl": "map_refl"}
_BLENDER_HEADER = re.compile(rb"(?i)#[^\n]*blender")
_BLENDER_ORDER = ["ns", "ka", "kd", "ks", "ke", "ni", "d", "illum"]
_BLENDER_MAP_OF = {each: f"map_{each}" for each in _BLENDER_ORDER} | {"ka": "map_refl"}


@dataclass
class Definition:
    """One `newmtl`, with its statements by keyword in lower case."""

    place: str
    folder: Path
    has_blender_header: bool
    statements: dict[str, str] = field(default_factory=dict)

    @property
    def is_from_blender(self) -> bool:
        """Blender gives several statements meanings of its own. No other exporter writes them in its order."""
        given = self.statements  # it leaves out a number that a map replaces
        order = [each for each in _BLENDER_ORDER if each in given or _BLENDER_MAP_OF[each] not in given]
        return self.has_blender_header or list(given)[: len(order)] == order


def read_definitions(source: Source, path: Path) -> list[tuple[str, Definition]]:
    try:
        text = plain_text(read_file(path)) if path.stat().st_size else b""
    except BurnishError as error:
        with source.at(path.name):
            source.warn(str(error), "its materials are left out")
        return []
    is_blender = bool(_BLENDER_HEADER.search(text.partition(b"newmtl")[0]))
    definitions: list[tuple[str, Definition]] = []
    for line in text.split(b"\n"):
        keyword, rest = (decoded(part.strip()) for part in (*line.split(None, 1), b"", b"")[:2])
        keyword = keyword.lower()
        if keyword == "newmtl":
            definitions.append((rest, Definition(f"{path.name}: {rest}", path.parent, is_blender)))
        elif definitions and rest and not keyword.startswith("#"):
            definitions[-1][1].statements[_SYNONYMS.get(keyword, keyword)] = rest
    return definitions


def parsed_map(statement: str) -> tuple[list[str], dict[str, str]]:
    """The ways to read a map's file name, likeliest first, and its options. Maya writes those after the name."""
    pairs = ([part.lower() for part in option.groups() if part] for option in _OPTION.finditer(statement))
    name = _OPTION.sub("", statement).strip(" \t")
    names = (name, name.partition(" #")[0].rstrip(), name.replace("\\ ", " "), unquote(name))
    return list(dict.fromkeys(each.strip("\"'") for each in names)), dict(pairs)


def numbers(text: str) -> list[float]:
    words = text.partition("#")[0].split()
    if words and all(re.fullmatch(_NUMBER, word, re.IGNORECASE) and math.isfinite(float(word)) for word in words):
        return [float(word) for word in words]
    hint = "; decimals need a point, not a comma" if re.search(r"\d,\d", text) else ""
    raise BurnishError(f"{text.strip()!r:.60} is not a list of numbers{hint}")
