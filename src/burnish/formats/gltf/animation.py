"""A file's animations as clips, and a slot for each number that they set."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from burnish.errors import BurnishError, unknown
from burnish.formats.gltf import schema
from burnish.formats.gltf.accessors import Accessors
from burnish.formats.gltf.document import Document, item
from burnish.formats.gltf.pointers import Animated, Path, resolved
from burnish.scene.animation import skeleton
from burnish.scene.animation.clips import Channel, Clip, Method

_METHODS: dict[str, Method] = {"STEP": "step", "LINEAR": "linear", "CUBICSPLINE": "cubic"}
_NODE_PARTS = {
    "translation": skeleton.TRANSLATION,
    "rotation": skeleton.ROTATION,
    "scale": skeleton.SCALE,
    "visible": skeleton.VISIBLE,
}
_AT_ZERO = np.zeros(1, np.float32)


class Animations:
    """A broken animation spoils only its own use, so its errors and warnings wait in its clip."""

    def __init__(self, document: Document, accessors: Accessors) -> None:
        self._document, self._gltf, self._source = document, document.gltf, document.source
        self._accessors = accessors
        self._times: dict[int, np.ndarray] = {}
        self._keys: dict[tuple[int, int], np.ndarray] = {}
        self._fields: defaultdict[Path, dict[Path, range]] = defaultdict(dict)  # by material, light or camera
        self._warnings: list[tuple[str, str, str]] = []
        self._users: defaultdict[int | None, list[int]] = defaultdict(list)  # the nodes that take a mesh's weights
        for index, node in enumerate(self._gltf.nodes if self._gltf.animations else ()):
            if not node.weights:
                self._users[node.mesh].append(index)
        self.rest: list[float] = []
        self.nodes: dict[int, int] = {}  # the first slot of each node that moves or hides
        self.hiding: set[int] = set()
        self.weights: dict[int, range] = {}  # by node
        self.clips: dict[str, Clip] = {}
        for number, animation in enumerate(self._gltf.animations):
            name = animation.name if animation.name and animation.name not in self.clips else str(number)
            while name in self.clips:
                name = f"{name} ({number})"
            with self._source.at(f"animations[{number}]"):
                self.clips[name] = self._clip(animation)

    def allocate(self, values: Sequence[float]) -> range:
        self.rest.extend(values)
        return range(len(self.rest) - len(values), len(self.rest))

    def fields(self, owner: Path, described: Any) -> tuple[Animated, np.ndarray] | None:
        """What is animated of a material, a light or a camera, and its slots."""
        if not (fields := self._fields.get(owner)):
            return None
        return Animated(described, {path: len(slots) for path, slots in fields.items()}), np.hstack([*fields.values()])

    def rest_weights(self, index: int) -> tuple[float, ...]:
        """A node's morph weights: one for each of its mesh's targets."""
        node = self._gltf.nodes[index]
        mesh = schema.Mesh() if node.mesh is None else item(self._gltf.meshes, node.mesh, "meshes")
        count = max((len(primitive.targets) for primitive in mesh.primitives), default=0)
        return ((node.weights or mesh.weights) + (0.0,) * count)[:count]

    def _clip(self, animation: schema.Animation) -> Clip:
        try:
            duration = max((float(self._key_times(each.input)[-1]) for each in animation.samplers), default=0.0)
        except BurnishError as error:
            self._source.warn(str(error), "it cannot be used")
            duration = 0.0
        channels: dict[range, Channel] = {}
        self._warnings = []
        for number, channel in enumerate(animation.channels):
            place = f"channels[{number}]"
            try:
                channels.update((each.slots, each) for each in self._channels(place, animation, channel))
            except BurnishError as error:
                return Clip(duration, error=f"{place}: {error}")
        return Clip(duration, tuple(channels.values()), warnings=tuple(self._warnings))

    def _channels(self, place: str, animation: schema.Animation, channel: schema.AnimationChannel) -> Iterator[Channel]:
        target = channel.target
        pointer = target.extensions.pointer.pointer if target.extensions.pointer else None
        found: tuple[Any, Any] | None
        if target.node is not None and target.path in ("translation", "rotation", "scale", "weights"):
            found = (
                ("nodes", target.node, target.path),
                getattr(item(self._gltf.nodes, target.node, "nodes"), target.path),
            )
        elif pointer is None or (found := resolved(self._gltf, pointer)) is None:
            problem = f"it animates {pointer or target.path!r:.200}, which is missing or cannot be animated"
            self._warnings.append((place, problem, "it is ignored"))
            return
        path: Any
        path, value = found
        name = next(part for part in reversed(path) if isinstance(part, str))
        width = len(value) if isinstance(value, tuple) and name != "weights" else 1
        sampler = item(animation.samplers, channel.sampler, "samplers")
        times, keys, method = self._sampler(sampler, name, width)
        if name == "visible":
            method, keys = "step", (keys[:, 1:2] if method == "cubic" else keys)
        elif path[0] == "nodes" and name == "rotation" and method == "linear":
            method = "slerp"
        for slots in self._slots(path, name, value):
            yield Channel(f"{place}: its {name}", times, keys, method, slots[: keys.shape[1] // _per_key(method)])
        if path[0] == "nodes" and name in ("translation", "rotation", "scale") and self._gltf.nodes[path[1]].matrix:
            self._warnings.append((place, "it animates a node that has a matrix", "the matrix is ignored"))
            yield Channel(place, _AT_ZERO, _AT_ZERO[None], "step", self._node_slots(path[1], skeleton.HAS_MATRIX))

    def _slots(self, path: Any, name: str, value: Any) -> list[range]:
        if name == "weights":
            nodes = [path[1]] if path[0] == "nodes" else self._users[path[1]]
            for node in nodes:
                if node not in self.weights:
                    self.weights[node] = self.allocate(self.rest_weights(node))
            return [self.weights[node][path[3] if path[3:] else 0 :] for node in nodes]
        if path[0] == "nodes":
            self.hiding.update([path[1]] if name == "visible" else [])
            return [self._node_slots(path[1], _NODE_PARTS[name])]
        split = next(position for position, part in enumerate(path) if isinstance(part, int)) + 1
        fields = self._fields[path[:split]]
        if path[split:] not in fields:
            numbers = value if isinstance(value, tuple) else (value,)
            fields[path[split:]] = self.allocate((*numbers, 1.0)[:4] if name == "base_color_factor" else numbers)
        return [fields[path[split:]]]

    def _node_slots(self, index: int, part: range) -> range:
        if index not in self.nodes:
            node = self._gltf.nodes[index]
            flags = node.matrix is not None, node.is_visible
            self.nodes[index] = self.allocate((*node.translation, *node.rotation, *node.scale, *flags)).start
        return range(self.nodes[index] + part.start, self.nodes[index] + part.stop)

    def _sampler(
        self, sampler: schema.AnimationSampler, name: str, width: int
    ) -> tuple[np.ndarray, np.ndarray, Method]:
        if (method := _METHODS.get(sampler.interpolation.upper())) is None:
            raise unknown("interpolation", sampler.interpolation, _METHODS)
        types = ["VEC3", "VEC4"] if "color" in name else [f"VEC{width}" if width > 1 else "SCALAR"]
        times, outputs = self._key_times(sampler.input), self._accessors.read(sampler.output, *types)
        count = len(outputs.stored)
        per_value, spare = divmod(count, len(times) * _per_key(method))
        if spare or not per_value or (per_value > 1 and name != "weights"):
            raise BurnishError(f"its {len(times):,} {sampler.interpolation} keys do not match its {count:,} values")
        if (key := (sampler.output, len(times))) not in self._keys:
            self._keys[key] = self._kept(outputs.floats()).reshape(len(times), -1)
        return times, self._keys[key], method

    def _key_times(self, index: int) -> np.ndarray:
        if index not in self._times:
            times = self._accessors.read(index, "SCALAR").floats()[:, 0]
            if not len(times) or not np.isfinite(times).all() or (times[1:] < times[:-1]).any():
                raise BurnishError(f"accessors[{index}] must hold key times that are finite and increase")
            self._times[index] = self._kept(times)
        return self._times[index]

    def _kept(self, array: np.ndarray) -> np.ndarray:
        """A copy, because a view would keep the whole file in memory."""
        self._document.reserve(array.nbytes)
        return array.copy()


def _per_key(method: Method) -> int:
    return 3 if method == "cubic" else 1
