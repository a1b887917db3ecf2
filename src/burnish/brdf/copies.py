"""Users' copies of pbr.wgsl: recognise them, and bring those of release 0.1 up to what the library now reads."""

import re
from dataclasses import replace

from burnish.brdf.declarations import SPHERE_CONTRACT, Declarations
from burnish.brdf.schema import STRUCT, WGSL_TYPES, Schema

Parsed = tuple[Schema, Declarations]

PBR_LIBRARY = frozenset(("brdf/pbr/base.wgsl", "brdf/pbr/sphere.wgsl"))  # the files that read pbr's parameters

_ADDED_PARAMETERS = ("dispersion", "diffuse_transmission", "diffuse_transmission_color")
_TOKEN = re.compile(r"\w+|\S")


def upgraded(copy: Parsed, pbr: Parsed) -> Parsed:
    """A model on pbr's library, with the parameters and whole-sphere functions that it predates. Its lines stay."""
    (schema, own), (pbr_schema, pbr_own) = copy, pbr
    added = {name: pbr_schema.parameters[name] for name in _ADDED_PARAMETERS if name not in schema.parameters}
    if added:
        members = "".join(f", {name}: {WGSL_TYPES[parameter.kind]}" for name, parameter in added.items())
        code = STRUCT.sub(lambda struct: re.sub(r",?(\s*\})", rf"{members},\1", struct[0], count=1), own.code)
        schema = Schema(schema.parameters | added, schema.unswept | (pbr_schema.unswept & added.keys()))
        own = replace(own, code=code)
    is_whole = pbr_schema.parameters.keys() <= schema.parameters.keys() and "sample" in own.functions
    if is_whole and own.functions.isdisjoint(SPHERE_CONTRACT):
        code = f"{own.code}\n{pbr_own.code[pbr_own.code.index('fn bsdf(') :]}"
        own = Declarations(code, (*own.includes, *pbr_own.includes), own.functions.union(SPHERE_CONTRACT))
    return schema, own


def has_same_code(one: Declarations, other: Declarations) -> bool:
    """Comments, and so the parameters' defaults, do not count; nor does spacing."""
    return _TOKEN.findall(one.code) == _TOKEN.findall(other.code)
