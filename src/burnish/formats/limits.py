"""How large a model may be. Readers count what a file declares, and refuse before they allocate it."""

from burnish.errors import BurnishError

LIMITS = {
    "bytes in a file": 8 << 30,
    "bytes unpacked": 8 << 30,
    "triangles": 100_000_000,  # a line or a point counts as one
    "vertices": 150_000_000,
    "triangles over all instances": 4_000_000_000,
    "objects": 2_000_000,
    "levels of nodes": 10_000,
    "corners in a concave polygon": 5_000,
    "texels over all images": 4 << 30,
    "elements that no buffer holds": 1 << 24,
    "morphed vertices over all targets": 2_000_000_000,
}


def check_limit(what: str, count: int) -> None:
    if count > LIMITS[what]:
        raise BurnishError(f"{count:,} {what} is past the limit of {LIMITS[what]:,}")
