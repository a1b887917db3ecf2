"""Run a model's own WGSL on arrays. Parameter values are data, so a new one never compiles a shader."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from burnish.brdf import Model
from burnish.brdf.declarations import CONTRACT
from burnish.gpu import Device, Kernel, Table, open_device
from burnish.wgsl import Snippet, Struct, assemble, constants

Values = Mapping[str, Any]

_QUESTION = Struct(
    "Question",
    given="vec3f",
    row="u32",
    view="vec3f",
    knee="f32",
    seen_from="vec3f",
    side="f32",
    boundary="u32",
    first_node="u32",
    end_node="u32",
)
_THREADS_AT_ONCE = 1 << 18  # keeps buffers in the cache, and far under the device's limits


class Probe:
    """A model with rows of parameter values. Each method takes `row`, an index into them, for each element."""

    def __init__(self, model: Model, rows: Sequence[Values]) -> None:
        self.model, self.rows = model, rows
        self.device = open_device()
        with self.device.lock:
            self._tables = {"parameter_table": Table.of(self.device, model.pack(rows)).view}
            if model.data is not None:
                self._tables["measured_table"] = _measured_table(self.device, model).view

    def lobes(self, row: Any, l: np.ndarray, v: np.ndarray) -> np.ndarray:
        """…×2×3: the diffuse and specular lobes."""
        return self.ask("lobes", row, l, v)[..., :3]

    def value(self, row: Any, l: np.ndarray, v: np.ndarray) -> np.ndarray:
        lobes = self.lobes(row, l, v)
        with np.errstate(all="ignore"):  # a model's infinities are for the laws to report
            return lobes[..., 0, :] + lobes[..., 1, :]

    def terms(self, row: Any, l: np.ndarray, v: np.ndarray) -> dict[str, np.ndarray]:
        """`pdf`, and those of `D`, `G` and `F` that the model defines."""
        answer = self.ask("terms", row, l, v)[..., :3]
        terms = {"D": answer[..., 0, 0], "G": answer[..., 0, 1], "F": answer[..., 1, :]}
        defined = {name: term for name, term in terms.items() if self.model.defines(f"term_{name.lower()}")}
        return defined | {"pdf": answer[..., 0, 2]}

    def sample(self, row: Any, u: np.ndarray, v: np.ndarray) -> np.ndarray:
        return self.ask("samples", row, u, v)[..., 0, :3]

    def spokes(self, of: str, nodes: np.ndarray, row: Any, given: np.ndarray, v: np.ndarray, **more: Any) -> np.ndarray:
        """…×2×3 integrals of `albedo`, `density` or `distribution`. See kernels/spoke.wgsl."""
        return self.ask("brdf_spoke", row, given, v, of=of, nodes=nodes, **more)[..., :3]

    def ask(
        self,
        file: str,
        row: Any,
        given: np.ndarray,
        view: np.ndarray,
        *,
        of: str = "",
        nodes: np.ndarray | None = None,
        **more: Any,
    ) -> np.ndarray:
        """…×2×4: the answers of a file in kernels/ to questions whose fields broadcast together."""
        numbers = [np.shape(column) for name, column in more.items() if name != "seen_from"]
        shape = np.broadcast_shapes(given.shape[:-1], view.shape[:-1], np.shape(row), *numbers)
        questions: np.ndarray = np.zeros(shape, _QUESTION.dtype)
        for name, column in {"row": row, "given": given, "view": view, **more}.items():
            questions[name] = column
        questions = questions.reshape(-1)
        answers = np.empty((len(questions), 2, 4), np.float32)
        with self.device.lock:
            tables = {} if nodes is None else {"node_table": Table.of(self.device, nodes).view}
            kernel = _kernel(self.device, self.model, file, of)
            for start in range(0, len(questions), _THREADS_AT_ONCE):
                part = slice(start, start + _THREADS_AT_ONCE)
                self._run(kernel, tables, questions[part], answers[part])
        return answers.reshape(*shape, 2, 4)

    def _run(self, kernel: Kernel, tables: dict[str, Any], questions: np.ndarray, answers: np.ndarray) -> None:
        buffers = {"questions": self.device.buffer(questions), "answers": self.device.buffer(answers.nbytes)}
        self.device.run(kernel, len(questions), self._tables | tables | buffers)
        answers[:] = self.device.read(buffers["answers"], np.float32).reshape(answers.shape)
        for buffer in buffers.values():
            buffer.destroy()


@lru_cache(4)
def _measured_table(device: Device, model: Model) -> Table:
    assert model.data is not None
    return Table.of(device, model.data)


@lru_cache(128)
def _kernel(device: Device, model: Model, file: str, of: str) -> Kernel:
    absent_terms = [
        Snippet(f"fn {name}{signature} {{ return {signature.split()[-1]}(); }}")
        for name, signature in CONTRACT.items()
        if name.startswith("term_") and not model.defines(name)
    ]
    source = assemble(
        *(model.bsdf_parts() if file.startswith("sphere/") else model.parts()),
        *absent_terms,
        *([] if model.defines("sample") else ["analysis/kernels/cosine_sampler.wgsl"]),
        constants(
            PARAMETER_TEXELS=model.struct.texels, OF_DENSITY=of == "density", OF_DISTRIBUTION=of == "distribution"
        ),
        model.struct.loader("load_parameters", "table_texel(parameter_table, {})"),
        _QUESTION.wgsl,
        "analysis/kernels/probe.wgsl",
        f"analysis/kernels/{file}.wgsl",
    )
    return device.kernel(source)
