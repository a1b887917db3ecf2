"""What all of the schema's structs share."""

from typing import Annotated, Any

import msgspec

Index = Annotated[int, msgspec.Meta(ge=0, lt=1 << 53)]  # also counts, offsets and lengths
Vec2 = tuple[float, float]
Vec3 = tuple[float, float, float]
Vec4 = tuple[float, float, float, float]


class Property(msgspec.Struct, rename="camel", frozen=True, gc=False):
    """A JSON object. Fields that are not declared are skipped unread."""


def extension(name: str) -> Any:
    return msgspec.field(default=None, name=name)
