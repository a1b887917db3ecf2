"""What wgpu does not say of a card: its memory, and whether CUDA_VISIBLE_DEVICES allows it.

Graphics drivers ignore that variable and number the cards in their own order, and wgpu cannot tell two of one
model apart. But CUDA and Vulkan give a card the same UUID, so this asks both libraries directly.
"""

import ctypes
import struct
import sys
from ctypes import byref, c_int, c_uint32, c_void_p
from pathlib import Path
from typing import NamedTuple

NVIDIA = 0x10DE  # the PCI vendor

_CUDA = "nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1"
_VULKAN = "vulkan-1.dll" if sys.platform == "win32" else "libvulkan.so.1"
_VULKAN_1_1 = 1 << 22 | 1 << 12
_APPLICATION_INFO, _INSTANCE_CREATE_INFO, _PROPERTIES_2, _ID_PROPERTIES = 0, 1, 1000059001, 1000071004
_STRUCT_BYTES = 2048  # more than any of these structures takes
_MOST_DEVICES = 256
_HEAPS = slice(264, 520)  # the bytes of `memoryHeaps` in VkPhysicalDeviceMemoryProperties
_DEVICE_LOCAL = 1


class Card(NamedTuple):
    vendor: int
    model: int
    uuid: bytes
    memory: int  # bytes


def device_file_count() -> int:
    """How many cards the kernel offers, which an OpenGL driver shows as one adapter."""
    return len(list(Path("/dev").glob("nvidia[0-9]*")))


def cuda_uuids() -> list[bytes]:
    """The cards that CUDA lets this process use, in its order. Empty if it cannot say."""
    try:
        cuda = ctypes.CDLL(_CUDA)
    except OSError:
        return []
    count, device, uuid = c_int(), c_int(), ctypes.create_string_buffer(16)
    if cuda.cuInit(0) or cuda.cuDeviceGetCount(byref(count)):
        return []
    uuids = []
    for index in range(count.value):
        if cuda.cuDeviceGet(byref(device), index) or cuda.cuDeviceGetUuid(uuid, device):
            return []
        uuids.append(uuid.raw)
    return uuids


def vulkan_uuids(vendor: int = NVIDIA) -> list[bytes]:
    """A vendor's cards in Vulkan's order, which is also wgpu's. Empty if it cannot say."""
    return [card.uuid for card in vulkan_cards() if card.vendor == vendor]


def vulkan_cards() -> list[Card]:
    try:
        vulkan = ctypes.CDLL(_VULKAN)
    except OSError:
        return []
    application = _structure("IPPIPII", _APPLICATION_INFO, 0, 0, 0, 0, 0, _VULKAN_1_1)
    request = _structure("IPIP", _INSTANCE_CREATE_INFO, 0, 0, ctypes.addressof(application))
    instance, count, devices = c_void_p(), c_uint32(_MOST_DEVICES), (c_void_p * _MOST_DEVICES)()
    if vulkan.vkCreateInstance(request, None, byref(instance)):
        return []
    failed = vulkan.vkEnumeratePhysicalDevices(instance, byref(count), devices)
    found = [] if failed else [_card(vulkan, c_void_p(device)) for device in devices[: count.value]]
    vulkan.vkDestroyInstance(instance, None)
    return found


def _card(vulkan: ctypes.CDLL, device: c_void_p) -> Card:
    identity, memory = _structure("IP", _ID_PROPERTIES, 0), _structure("")
    properties = _structure("IP", _PROPERTIES_2, ctypes.addressof(identity))
    vulkan.vkGetPhysicalDeviceProperties2(device, properties)
    vulkan.vkGetPhysicalDeviceMemoryProperties(device, memory)
    *_, vendor, model = struct.unpack_from("IPIIII", properties)  # after the API's and the driver's versions
    heaps = struct.iter_unpack("QI4x", memory.raw[_HEAPS])  # sizes and flags; those that are unused stay zero
    largest = max((size for size, flags in heaps if flags & _DEVICE_LOCAL), default=0)
    return Card(vendor, model, struct.unpack_from("IP16s", identity)[-1], largest)


def _structure(layout: str, *first_fields: int) -> "ctypes.Array[ctypes.c_char]":
    return ctypes.create_string_buffer(struct.pack(layout, *first_fields), _STRUCT_BYTES)
