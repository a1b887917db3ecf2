"""Find the adapters of this machine and choose one."""

import logging
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

from burnish.errors import DeviceError
from burnish.gpu import cards
from burnish.gpu.native import native_gpu

CURE = (
    "Install Mesa's software driver: `apt-get install mesa-vulkan-drivers` on Debian and Ubuntu, "
    "`dnf install mesa-vulkan-drivers` on Fedora. For a GPU, install its maker's Vulkan driver."
)
_KIND_ORDER = ("DiscreteGPU", "IntegratedGPU", "VirtualGPU", "Unknown", "CPU")
_ASSUMED_MEMORY = 2 << 30
_NO_CUDA_DEVICE = ("", "-1", "nodevfiles")  # the last is Slurm's, for a job without GPUs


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

    @property
    def is_nvidia(self) -> bool:
        return self.raw.info["vendor_id"] == cards.NVIDIA

    @property
    def is_discrete(self) -> bool:
        return self.kind == "DiscreteGPU"

    @cached_property
    def inlines_uniforms_badly(self) -> bool:
        """These versions of lavapipe turn uniforms into constants, with two faults that docs/architecture.md lists."""
        return self.kind == "CPU" and self.backend == "Vulkan" and bool(re.match(r"Mesa (22\.[23]|23\.0)", self.driver))

    @cached_property
    def memory(self) -> int:
        """The bytes of the card's own memory, or of the machine's where it has none."""
        if self.kind in ("CPU", "IntegratedGPU") and hasattr(os, "sysconf"):
            return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
        with quiet_driver():
            found = cards.vulkan_cards()
        vendor, model = self.raw.info["vendor_id"], self.raw.info["device_id"]  # OpenGL gives the model as 0
        alike = [card.memory for card in found if card.vendor == vendor and model in (0, card.model)]
        return min(alike, default=0) or _ASSUMED_MEMORY

    def __str__(self) -> str:
        return f"{self.name} ({'CPU' if self.is_cpu else 'GPU'}, {self.backend})"


@contextmanager
def quiet_driver() -> Iterator[None]:
    """Drop what drivers print to the standard error stream while they probe, unless BURNISH_DEBUG is set."""
    if os.environ.get("BURNISH_DEBUG"):
        yield
        return
    import wgpu

    wgpu.logger.setLevel(logging.CRITICAL)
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
    # Even in software, Vulkan draws as fast as OpenGL and compiles in half the time.
    rank = _KIND_ORDER.index(adapter.kind if adapter.kind in _KIND_ORDER else "Unknown")
    return rank, adapter.backend == "OpenGL"


@cache
def adapters() -> tuple[Adapter, ...]:
    """Every adapter, the best first."""
    if "CUDA_VISIBLE_DEVICES" in os.environ:  # Mesa's layer reorders cards, and not alike for every Vulkan instance
        os.environ.setdefault("NODEVICE_SELECT", "1")
    with quiet_driver():
        found = native_gpu().enumerate_adapters_sync()
    keys = ("device", "backend_type", "adapter_type", "description")
    return tuple(sorted((Adapter(*(raw.info[key] for key in keys), raw) for raw in found), key=_preference))  # type: ignore[call-arg]


def _allowed() -> list[Adapter]:
    """`adapters()`, with only the NVIDIA cards that CUDA_VISIBLE_DEVICES names, in its order."""
    listed, every = os.environ.get("CUDA_VISIBLE_DEVICES"), list(adapters())
    others = [adapter for adapter in every if not adapter.is_nvidia]
    if listed is None or others == every:
        return every
    first = listed.split(",")[0].strip().lower()
    if first in _NO_CUDA_DEVICE:
        return others
    in_vulkan = [adapter for adapter in every if adapter.is_nvidia and adapter.backend == "Vulkan"]
    if first == "0" and max(len(in_vulkan), cards.device_file_count()) <= 1:
        return every
    with quiet_driver():
        visible, uuids = cards.cuda_uuids(), cards.vulkan_uuids()
    if not visible or len(uuids) != len(in_vulkan) or not set(visible) <= set(uuids):
        raise DeviceError(
            f"cannot tell which card CUDA_VISIBLE_DEVICES={listed} means: CUDA finds {len(visible)} and Vulkan "
            f"{len(in_vulkan)}, and their UUIDs do not match. Correct it, or unset it and choose a device "
            "from `burnish doctor`."
        )
    return [in_vulkan[uuids.index(uuid)] for uuid in visible] + others


def gpus() -> list[Adapter]:
    """Each GPU that may be used, once: `gpu:0`, `gpu:1` and on."""
    found = [adapter for adapter in _allowed() if not adapter.is_cpu]
    return [gpu for gpu in found if gpu.backend == found[0].backend]


def choose(request: str | int | None) -> Adapter:
    """The adapter for `auto`, `cpu`, `gpu`, `gpu:N`, a back end, a part of a name, or an index of `adapters()`."""
    every = adapters()
    if not every:
        raise DeviceError(f"no graphics driver was found. {CURE}")
    wanted = str(os.environ.get("BURNISH_DEVICE", "") if request is None else request).strip().lower()
    if wanted in ("", "auto"):
        matches = _allowed()
    elif wanted.isdecimal():
        matches = [each for each in every[int(wanted) :][:1] if not each.is_nvidia or each in _allowed()]
    elif numbered := re.fullmatch(r"gpu(?::(\d+))?", wanted):
        matches = gpus()[int(numbered[1] or 0) :]
    elif wanted == "cpu":
        matches = [adapter for adapter in every if adapter.is_cpu]
    else:
        matches = [adapter for adapter in _allowed() if wanted in f"{adapter.name} {adapter.backend}".lower()]
    if not matches:
        listing = "; ".join(f"{index}: {adapter}" for index, adapter in enumerate(every))
        listed = os.environ.get("CUDA_VISIBLE_DEVICES")
        limit = "" if listed is None else f" CUDA_VISIBLE_DEVICES is {listed!r}."
        raise DeviceError(f"no adapter matches device {wanted or 'auto'!r}. This machine has {listing}.{limit}")
    return matches[0]
