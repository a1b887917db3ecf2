"""Posing nodes at one moment of an animation (the glTF specification's appendix on interpolation)."""

from collections.abc import Sequence

import msgspec
import numpy as np

from burnish.errors import BurnishError, unknown
from burnish.formats.gltf.accessors import Accessors
from burnish.formats.gltf.document import item
from burnish.formats.gltf.schema import Animation, AnimationSampler, Node
from burnish.formats.source import Source

_OUTPUT_TYPES = {"translation": "VEC3", "rotation": "VEC4", "scale": "VEC3", "weights": "SCALAR"}
_VALUES_PER_KEY = {"STEP": 1, "LINEAR": 1, "CUBICSPLINE": 3}


def durations(source: Source, accessors: Accessors, animations: Sequence[Animation]) -> list[tuple[str, float]]:
    """Each animation's name and length. One that is broken spoils only its own use."""
    listed = []
    for number, animation in enumerate(animations):
        with source.at(f"animations[{number}]"):
            try:
                inputs = {sampler.input for sampler in animation.samplers}
                listed.append((animation.name, max((float(_times(accessors, i)[-1]) for i in inputs), default=0.0)))
            except BurnishError as error:
                source.warn(str(error), "it cannot be used")
                listed.append((animation.name, 0.0))
    return listed


def posed(source: Source, accessors: Accessors, nodes: Sequence[Node], animation: Animation, time: float) -> list[Node]:
    """The nodes with the values that the animation gives them. Outside its keys, the nearest key holds."""
    nodes = list(nodes)
    for number, channel in enumerate(animation.channels):
        with source.at(f"channels[{number}]"):
            index, path = channel.target.node, channel.target.path
            if index is None or path not in _OUTPUT_TYPES:
                source.warn(f"it animates {path!r} and not a node's pose", "it is ignored")
                continue
            node = item(nodes, index, "nodes")
            if node.matrix is not None and path != "weights":
                source.warn("it animates a node that has a matrix", "the matrix is ignored")
                node = msgspec.structs.replace(node, matrix=None)
            value = _sample(accessors, item(animation.samplers, channel.sampler, "samplers"), path, time)
            if not np.isfinite(value).all():
                raise BurnishError(f"its {path} is NaN or infinite")
            nodes[index] = msgspec.structs.replace(node, **{path: tuple(value.tolist())})
    return nodes


def _times(accessors: Accessors, index: int) -> np.ndarray:
    times = accessors.read(index, "SCALAR").floats()[:, 0]
    if not len(times) or not np.isfinite(times).all() or (times[1:] < times[:-1]).any():
        raise BurnishError(f"accessors[{index}] must hold key times that are finite and increase")
    return times


def _sample(accessors: Accessors, sampler: AnimationSampler, path: str, time: float) -> np.ndarray:
    method = sampler.interpolation.upper()
    if method not in _VALUES_PER_KEY:
        raise unknown("interpolation", sampler.interpolation, _VALUES_PER_KEY)
    times, per_key = _times(accessors, sampler.input), _VALUES_PER_KEY[method]
    outputs = accessors.read(sampler.output, _OUTPUT_TYPES[path]).floats()
    per_value, spare = divmod(len(outputs), len(times) * per_key)
    if spare or not per_value or (per_value > 1 and path != "weights"):
        raise BurnishError(f"its {len(times):,} {method} keys do not match its {len(outputs):,} values")
    keys = outputs.reshape(len(times), per_key, -1)  # a cubic key is its tangent in, its value and its tangent out
    after = int(np.searchsorted(times, np.float32(time), side="right"))
    if method == "STEP" or after in (0, len(times)):
        return keys[max(after - 1, 0), per_key // 2]
    first, second = keys[after - 1 : after + 1].astype(np.float64)
    span = float(times[after]) - float(times[after - 1])
    t = (time - float(times[after - 1])) / span
    if method == "CUBICSPLINE":
        blend = t * t * (3 - 2 * t)
        return (1 - blend) * first[1] + blend * second[1] + span * t * (1 - t) * ((1 - t) * first[2] - t * second[0])
    return _slerp(first[0], second[0], t) if path == "rotation" else (1 - t) * first[0] + t * second[0]


def _slerp(first: np.ndarray, second: np.ndarray, t: float) -> np.ndarray:
    """At an even speed, the short way round."""
    cosine = first @ second
    turns = np.arccos(min(abs(cosine), 1)) / np.pi  # np.sinc keeps sin(t·a)/sin(a) finite as a nears 0
    weights = np.array([1 - t, t]) * np.sinc(np.array([1 - t, t]) * turns) / np.sinc(turns)
    return weights[0] * first + np.copysign(weights[1], cosine) * second
