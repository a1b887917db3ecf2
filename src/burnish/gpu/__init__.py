"""The device, and the few conveniences that every pass needs. The only package that opens one."""

from burnish.gpu.cache import AssetCache
from burnish.gpu.commands import Commands
from burnish.gpu.device import Device, open_device
from burnish.gpu.diagnostics import ShaderError
from burnish.gpu.heap import Heap, Span
from burnish.gpu.pipeline import Kernel, Pipeline, Resources, groups_for
from burnish.gpu.table import Table

__all__ = [
    "AssetCache",
    "Commands",
    "Device",
    "Heap",
    "Kernel",
    "Pipeline",
    "Resources",
    "ShaderError",
    "Span",
    "Table",
    "groups_for",
    "open_device",
]
