"""Find the adapters of this machine and choose one."""

import logging
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any

from burnish.errors import DeviceError

CURE = (
    "Install Mesa's software driver: `apt-get install mesa-vulkan-drivers` on Debian and Ubuntu, "
    "`dnf install mesa-vulkan-drivers` on Fedora. For a GPU, install its maker's Vulkan driver."
)
_KIND_ORDER = ("DiscreteGPU", "IntegratedGPU", "VirtualGPU", "Unknown", "CPU")


@dataclass(frozen=True)
class Adapter:
    name: str
    backend: str
    kind: str
    driver: str
    raw: Any

    @property
    def is_cpu(self) -> bool:
        return self.kind == "CPU"

    def __str__(self) -> str:
        return f"{self.name} ({'CPU' if self.is_cpu else 'GPU'}, {self.backend})"


@contextmanager
def quiet_driver() -> Iterator[None]:
    """Drop what drivers print to the standard error stream while they probe, unless BURNISH_DEBUG is set."""
    if os.environ.get("BURNISH_DEBUG"):
        yield
        return
    logging.getLogger("wgpu").setLevel(logging.CRITICAL)
    sys.stderr.flush()
    saved = os.dup(2)
    try:
        with open(os.devnull, "w") as sink:  # noqa: PTH123
            os.dup2(sink.fileno(), 2)
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)


def _preference(adapter: Adapter) -> tuple[int, bool]:
    # Mesa's software OpenGL is faster than its Vulkan; on a GPU, OpenGL is the last resort.
    rank = _KIND_ORDER.index(adapter.kind if adapter.kind in _KIND_ORDER else "Unknown")
    return rank, (adapter.backend == "OpenGL") != adapter.is_cpu


@cache
def adapters() -> tuple[Adapter, ...]:
    """Every adapter, the best first."""
    import wgpu

    with quiet_driver():
        found = wgpu.gpu.enumerate_adapters_sync()
    keys = ("device", "backend_type", "adapter_type", "description")
    return tuple(sorted((Adapter(*(raw.info[key] for key in keys), raw) for raw in found), key=_preference))  # type: ignore[call-arg, arg-type]


def choose(request: str | int | None) -> Adapter:
    """The adapter for `auto`, `cpu`, `gpu`, `gpu:N`, a back end, a part of a name, or an index of `adapters()`."""
    available = adapters()
    if not available:
        raise DeviceError(f"no graphics driver was found. {CURE}")
    wanted = str(os.environ.get("BURNISH_DEVICE", "") if request is None else request).strip().lower()
    if wanted in ("", "auto"):
        return available[0]
    if wanted.isdecimal():
        matches = list(available[int(wanted) :])
    elif numbered := re.fullmatch(r"gpu(?::(\d+))?", wanted):
        gpus = [adapter for adapter in available if not adapter.is_cpu]
        matches = [gpu for gpu in gpus if gpu.backend == gpus[0].backend][int(numbered[1] or 0) :]
    elif wanted == "cpu":
        matches = [adapter for adapter in available if adapter.is_cpu]
    else:
        matches = [adapter for adapter in available if wanted in f"{adapter.name} {adapter.backend}".lower()]
    if not matches:
        listing = "; ".join(f"{index}: {adapter}" for index, adapter in enumerate(available))
        raise DeviceError(f"no adapter matches device {wanted!r}. This machine has {listing}.")
    return matches[0]
