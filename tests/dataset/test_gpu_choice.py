import ctypes.util
from importlib import import_module
from types import SimpleNamespace

import pytest

from burnish.errors import DeviceError
from burnish.gpu import cards

adapters = import_module("burnish.gpu.adapters")
MESA = 0x10005


def adapter(name, backend, kind, vendor):
    return adapters.Adapter(name, backend, kind, "", SimpleNamespace(info={"vendor_id": vendor}))


@pytest.fixture
def machine(monkeypatch):
    """Pretend to have NVIDIA cards, named by letters in Vulkan's order, of which CUDA shows some."""

    def pretend(letters, listed, cuda_shows="", vulkan=True):
        found = [adapter(letter, "Vulkan", "DiscreteGPU", cards.NVIDIA) for letter in letters if vulkan]
        found += [adapter("any", "OpenGL", "Unknown", cards.NVIDIA), adapter("llvmpipe", "Vulkan", "CPU", MESA)]
        monkeypatch.setattr(adapters, "adapters", lambda: tuple(found))
        monkeypatch.setattr(cards, "device_file_count", lambda: len(letters))
        monkeypatch.setattr(cards, "vulkan_uuids", lambda: [letter.encode() for letter in letters if vulkan])
        monkeypatch.setattr(cards, "cuda_uuids", lambda: [letter.encode() for letter in cuda_shows])
        monkeypatch.delenv("BURNISH_DEVICE", raising=False)
        monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
        if listed is not None:
            monkeypatch.setenv("CUDA_VISIBLE_DEVICES", listed)

    return pretend


def test_without_the_variable_every_card_counts_once(machine):
    machine("ABC", None)
    assert [gpu.name for gpu in adapters.gpus()] == ["A", "B", "C"]
    assert adapters.choose("gpu:2").name == "C"


def test_cards_are_matched_by_uuid_and_not_by_number(machine):
    machine("ABCD", "0,3", cuda_shows="CA")
    assert [adapters.choose(request).name for request in (None, "gpu", "gpu:1", "vulkan", 0)] == list("CCACA")
    for hidden in ("gpu:2", 1, "opengl"):
        with pytest.raises(DeviceError, match="CUDA_VISIBLE_DEVICES is '0,3'"):
            adapters.choose(hidden)


@pytest.mark.parametrize("listed", ["", "-1", "NoDevFiles"])
def test_hiding_every_card_leaves_the_cpu_but_never_in_place_of_a_gpu(machine, listed):
    machine("AB", listed)
    assert adapters.choose(None).is_cpu
    with pytest.raises(DeviceError):
        adapters.choose("gpu")


@pytest.mark.parametrize(("vulkan", "name"), [(True, "A"), (False, "any")])
def test_the_only_card_needs_no_identifying(machine, vulkan, name):
    machine("A", "0", vulkan=vulkan)
    assert adapters.choose(None).name == name


@pytest.mark.parametrize(
    ("letters", "listed", "cuda_shows", "vulkan"),
    [("AB", "1", "", True), ("A", "3", "", True), ("AB", "MIG-1", "M", True), ("AB", "0", "A", False)],
)
def test_a_card_that_cannot_be_identified_is_refused(machine, letters, listed, cuda_shows, vulkan):
    machine(letters, listed, cuda_shows, vulkan)
    with pytest.raises(DeviceError, match="cannot tell which card"):
        adapters.choose(None)
    assert adapters.choose("cpu").is_cpu


def test_vulkan_gives_the_uuid_of_a_real_device():
    found = [each for each in adapters.adapters() if each.backend == "Vulkan" and each.raw.info["vendor_id"] == MESA]
    if not found or not ctypes.util.find_library("vulkan"):
        pytest.skip("needs Mesa's software Vulkan driver")
    uuids = cards.vulkan_uuids(MESA)
    assert [len(uuid) for uuid in uuids] == [16] * len(found)
    assert cards.vulkan_uuids(vendor=1) == []
