"""Bakes as other people's programs read them."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path
from urllib.parse import urlparse

import numpy as np
import pytest
from cube_reference import level_error, read_ktx1, read_ktx2
from ibl_reference import relative_rms, texels

import burnish as bn
from burnish.images import read_image, write_image
from burnish.images.sphere import resize_panorama

HERE = Path(__file__).parent


def program(name):
    return shutil.which(name) or pytest.skip(f"needs {name} on the PATH")


def run_node(node_modules, script, path):
    """What a script prints as JSON, given the file's bytes as `data`."""
    start = 'import { readFileSync } from "node:fs"; const data = new Uint8Array(readFileSync(process.argv[1]));'
    command = [program("node"), "--input-type=module", "-e", start + script, path]
    return json.loads(subprocess.run(command, cwd=node_modules.parent, stdout=subprocess.PIPE, check=True).stdout)


@pytest.fixture
def node_modules():
    folder = os.environ.get("BURNISH_NODE_MODULES")
    return (
        Path(folder) if folder else pytest.skip("set BURNISH_NODE_MODULES to an install of tests/baking/package.json")
    )


@pytest.fixture
def source(tmp_path):
    """A different gradient along each axis, and a soft box, so that any mirror or turn shows."""
    directions = texels(512, 1024)[0]
    box = np.exp(40 * (directions @ np.array([0.6, 0.64, 0.48]) - 1))[..., None]
    write_image(tmp_path / "source.hdr", 0.5 + 0.4 * directions + box * (8, 6, 4))
    return tmp_path / "source.hdr"


def test_ktx_parse_reads_the_cube_and_its_descriptor(node_modules, source, tmp_path):
    bn.bake(source, tmp_path, size=32, preview=False)
    script = """import { read } from "ktx-parse";
        const file = read(data);
        console.log(JSON.stringify({ ...file, levels: file.levels.map((level) => [...level.levelData]) }));"""
    file = run_node(node_modules, script, tmp_path / "specular.ktx2")
    header = {"vkFormat": 97, "typeSize": 2, "pixelWidth": 32, "pixelHeight": 32, "pixelDepth": 0, "faceCount": 6}
    assert file.items() >= (header | {"layerCount": 0, "supercompressionScheme": 0}).items()
    (descriptor,) = file["dataFormatDescriptor"]
    colour = {"versionNumber": 2, "colorModel": 1, "colorPrimaries": 1, "transferFunction": 1}
    assert descriptor.items() >= (colour | {"bytesPlane": [8, *[0] * 7]}).items()
    samples = [(s["bitOffset"], s["bitLength"], s["channelType"], s["sampleUpper"]) for s in descriptor["samples"]]
    assert samples == [(16 * i, 15, 0xC0 | channel, 0x3F800000) for i, channel in enumerate((0, 1, 2, 15))]
    for level, ours in zip(file["levels"], read_ktx2(tmp_path / "specular.ktx2"), strict=True):
        assert np.array_equal(np.frombuffer(bytes(level), "<f2").reshape(-1, 4)[:, :3], ours.reshape(-1, 3))


def test_babylon_reads_the_dds_cube_and_its_mips(node_modules, source, tmp_path):
    bn.bake(source, tmp_path, size=32, format="dds", preview=False)
    script = """import { DDSTools } from "@babylonjs/core/Misc/dds.js";
        const info = DDSTools.GetDDSInfo(data), uploads = [];
        const engine = {
            getCaps: () => ({ textureHalfFloat: true, textureHalfFloatLinearFiltering: true }),
            _getRGBABufferInternalSizedFormat: () => 0,
            _uploadDataToTextureDirectly: (texture, halves, face, level) => uploads.push([face, level, [...halves]]),
        };
        DDSTools.UploadDDSLevels(engine, {}, data, info, true, 6);
        console.log(JSON.stringify({ info, uploads }));"""
    file, ours = run_node(node_modules, script, tmp_path / "specular.dds"), read_ktx2(tmp_path / "specular.ktx2")
    assert file["info"].items() >= {"width": 32, "mipmapCount": 4, "isCube": True, "dxgiFormat": 10}.items()
    assert len(file["uploads"]) == 6 * 4
    for face, level, halves in file["uploads"]:
        texels_read = np.array(halves, np.uint16).view(np.float16).reshape(-1, 4)
        assert np.array_equal(texels_read[:, :3], ours[level][face].reshape(-1, 3))


def test_filaments_files_agree_with_cmgens(source, tmp_path):
    subprocess.run(
        [program("cmgen"), *["-q", "-s", "64", "--ibl-samples=128", "-f", "ktx", "-x"], tmp_path / "cm", source],
        check=True,
    )
    bn.bake(source, tmp_path, size=64, engine="filament", preview=False)
    for name in ("skybox", "ibl"):
        header, harmonics, levels = read_ktx1(tmp_path / f"{name}.ktx")
        their_header, their_harmonics, their_levels = read_ktx1(tmp_path / "cm" / f"cm_{name}.ktx")
        assert header == their_header
        assert relative_rms(levels[0], their_levels[0]) < 0.06
    # cmgen's filtered levels are themselves a tenth off the true sum, so that sum is the judge of both.
    pixels, turn = resize_panorama(read_image(source), 64), np.array([[0, 0, 1], [0, 1, 0], [-1, 0, 0]])
    for level, theirs, roughness in zip(levels[1:], their_levels[1:], (1 - 0.5**0.5, 1), strict=True):
        assert level_error(level, pixels, roughness, 50, turn) < 0.02
        assert level_error(theirs, pixels, roughness, 50, turn) < 0.15
    assert np.array(harmonics.split(), float) == pytest.approx(np.array(their_harmonics.split(), float), abs=0.03)


@pytest.fixture
def open_page(node_modules, tmp_path):
    """Open one of this folder's pages in Chromium. Every request is answered from disk, so no socket is opened."""
    playwright = pytest.importorskip("playwright.sync_api")
    folders = {"modules": node_modules, "files": tmp_path, "page": HERE}

    def serve(route):
        folder, _, name = urlparse(route.request.url).path[1:].partition("/")
        route.fulfill(path=folders[folder] / name) if folder in folders else route.abort()

    def opened(name):
        page.goto(f"http://localhost/page/{name}")
        return page

    with playwright.sync_playwright() as driver:
        arguments = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"]
        page = driver.chromium.launch(executable_path=program("chromium"), args=arguments).new_page()
        page.route("**/*", serve)
        yield opened


def test_three_lights_a_sphere_from_the_bake_as_from_the_source(open_page, source, tmp_path):
    bn.bake(source, tmp_path, engine="three", preview=False)
    docs = (HERE.parents[1] / "docs/baking.md").read_text()
    (tmp_path / "from-docs.js").write_text(re.search(r"```js\n(import \* as THREE.*?)```", docs, re.S)[1])
    materials = [{"metalness": 1, "roughness": r} for r in (0.1, 0.3, 0.6)] + [{"metalness": 0, "roughness": 1}]
    pictures = np.array(open_page("three.html").evaluate("(materials) => spheres(materials)", materials))
    for from_source, from_bake in pictures.reshape(len(materials), 2, -1, 4)[..., :3]:
        assert from_source.mean() > 0.2
        assert relative_rms(from_bake, from_source) < 0.03
