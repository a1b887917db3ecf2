"""Which NVIDIA cards CUDA_VISIBLE_DEVICES allows.

Graphics drivers ignore that variable and number the cards in their own order, and wgpu cannot tell two of one
model apart. But CUDA and Vulkan give a card the same UUID, so this asks both libraries directly.
"""

import ctypes
import struct
import sys
from ctypes import byref, c_int, c_uint32, c_void_p
from pathlib import Path

NVIDIA = 0x10DE  # the PCI vendor

_CUDA = "nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1"
_VULKAN = "vulkan-1.dll" if sys.platform == "win32" else "libvulkan.so.1"
_VULKAN_1_1 = 1 << 22 | 1 << 12
_APPLICATION_INFO, _INSTANCE_CREATE_INFO, _PROPERTIES_2, _ID_PROPERTIES = 0, 1, 1000059001, 1000071004
_STRUCT_BYTES = 2048  # more than any of these structures takes
_MOST_DEVICES = 256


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
    try:
        vulkan = ctypes.CDLL(_VULKAN)
    except OSError:
        return []
    application = _structure("IPPIPII", _APPLICATION_INFO, 0, 0, 0, 0, 0, _VULKAN_1_1)
    request = _structure("IPIP", _INSTANCE_CREATE_INFO, 0, 0, ctypes.addressof(application))
    instance, count, devices = c_void_p(), c_uint32(_MOST_DEVICES), (c_void_p * _MOST_DEVICES)()
    if vulkan.vkCreateInstance(request, None, byref(instance)):
        return []
    uuids = []
    if not vulkan.vkEnumeratePhysicalDevices(instance, byref(count), devices):
        for device in devices[: count.value]:
            identity = _structure("IP", _ID_PROPERTIES, 0)
            properties = _structure("IP", _PROPERTIES_2, ctypes.addressof(identity))
            vulkan.vkGetPhysicalDeviceProperties2(c_void_p(device), properties)
            *_, vendor_id = struct.unpack_from("IPIII", properties)  # after the API's and the driver's versions
            if vendor_id == vendor:
                uuids.append(struct.unpack_from("IP16s", identity)[-1])
    vulkan.vkDestroyInstance(instance, None)
    return uuids


def _structure(layout: str, *first_fields: int) -> "ctypes.Array[ctypes.c_char]":
    return ctypes.create_string_buffer(struct.pack(layout, *first_fields), _STRUCT_BYTES)
