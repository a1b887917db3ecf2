"""What HDR and EXR headers say about their pixels."""

import numpy as np
import OpenImageIO as oiio
import pytest
from numpy.testing import assert_allclose

import burnish as bn
from burnish.images import decode_image, read_image
from burnish.images.sphere import panorama_directions

MANTISSAS = np.arange(128, 152, dtype=np.uint8).reshape(2, 4, 3)
PICTURE = MANTISSAS / 128
RGBE = "FORMAT=32-bit_rle_rgbe\n"
ACESCG = (0.713, 0.293, 0.165, 0.830, 0.128, 0.044, 0.32168, 0.33767)
ORANGE, ORANGE_IN_ACESCG = (1, 0.5, 0), (0.782859, 0.528371, 0.075400)  # by the ACES project's published matrix


def hdr(header, resolution="-Y 2 +X 4", mantissas=MANTISSAS):
    body = np.dstack([mantissas, np.full(mantissas.shape[:2], 129, np.uint8)]).tobytes()
    return f"#?RADIANCE\n{header}\n{resolution}\n".encode() + body


@pytest.mark.parametrize(
    ("header", "gain"),
    [
        (f"GAMMA=1\nPRIMARIES=0 0 0 0 0 0 0 0\nEXPOSURE=0\n{RGBE}", 1),
        (f"EXPOSURE=  2\n\tEXPOSURE=9\n{RGBE}EXPOSURE=4e0\n", 8),
        (f"COLORCORR=1 2 4\n# {'long ' * 99}\n", (1, 2, 4)),
        (f"{RGBE}EXPOSURE=2\n".replace("\n", "\r\n"), 2),
    ],
)
def test_exposure_is_undone(header, gain):
    assert_allclose(decode_image(hdr(header), "a.hdr"), PICTURE / gain)


@pytest.mark.parametrize("y", "-+")
@pytest.mark.parametrize("x", "-+")
def test_every_scan_order(x, y):
    stored = MANTISSAS[:: -int(y + "1"), :: int(x + "1")]
    for data in (hdr(RGBE, f"{y}Y 2 {x}X 4", stored), hdr(RGBE, f"{x}X 4 {y}Y 2", stored.swapaxes(0, 1))):
        assert_allclose(decode_image(data, "a.hdr"), PICTURE)


def test_gamma_is_undone_before_exposure():
    assert_allclose(decode_image(hdr("GAMMA=2.2\nEXPOSURE=2\n"), "a.hdr"), PICTURE**2.2 / 2, rtol=1e-6)


def test_radiances_primaries():
    swapped = "PRIMARIES=0.15 0.06 0.3 0.6 0.64 0.33 0.3127 0.329\n"
    assert_allclose(decode_image(hdr(swapped), "a.hdr"), PICTURE[..., ::-1], atol=1e-5)


@pytest.mark.parametrize(
    ("header", "said"),
    [
        ("FORMAT=32-bit_rle_xyze\n", "xyze"),
        ("VIEW= -vta\n", "fisheye"),
        ("PRIMARIES=" + "0.3 " * 8 + "\n", "primaries"),
    ],
)
def test_radiance_refusals(tmp_path, header, said):
    (tmp_path / "a.hdr").write_bytes(hdr(header))
    with pytest.raises(bn.BurnishError, match=said):
        bn.Environment.load(tmp_path / "a.hdr")


@pytest.fixture
def exr(tmp_path):
    """Write parts, each of pixels (or one colour), channel names and attributes or fields of the header."""

    def write(*parts):
        images, specs = [], []
        for values, names, header in parts:
            images.append(np.float32(values if np.ndim(values) == 3 else np.tile(values, (4, 8, 1))))
            specs.append(spec := oiio.ImageSpec(*images[-1].shape[1::-1], images[-1].shape[2], "float"))
            spec.channelnames = names.split()
            for key, value in header.items():
                if hasattr(spec, key):
                    setattr(spec, key, value)
                else:
                    spec.attribute(key, *(("float[8]", value) if key == "chromaticities" else (value,)))
        path = str(tmp_path / "a.exr")
        file = oiio.ImageOutput.create(path)
        file.open(path, tuple(specs))
        for number, (spec, image) in enumerate(zip(specs, images, strict=True)):
            assert not number or file.open(path, spec, "AppendSubimage")
            file.write_image(np.ascontiguousarray(image))
        file.close()
        return path

    return write


@pytest.mark.parametrize(
    "parts",
    [
        [(ORANGE_IN_ACESCG, "R G B", {"chromaticities": ACESCG})],
        [(ORANGE_IN_ACESCG, "R G B", {"colorInteropID": "lin_ap1_scene"})],
        [((0.591183, 0.570223, 0.078928), "R G B", {"chromaticities": (1, 0, 0, 1, 0, 0, 1 / 3, 1 / 3)})],
        [((*ORANGE, 9), "R G B Z", {})],
        [((9, 9, 9, *ORANGE), "V.AO.R V.AO.G V.AO.B V.Combined.R V.Combined.G V.Combined.B", {})],
        [((9, *ORANGE), "depth.Z sky.red sky.green sky.blue", {})],
        [((9,), "Z", {"name": "depth"}), ((9, 9, 9), "R G B", {"name": "albedo"}), (ORANGE, "R G B", {"name": "rgba"})],
        [(np.tile(ORANGE, (4, 4, 1)), "R G B", {"PixelAspectRatio": 2.0})],
    ],
)
def test_an_exrs_colour_is_found(exr, parts):
    assert_allclose(read_image(exr(*parts))[0, 0], ORANGE, atol=1e-4)
    assert_allclose(bn.Environment.load(exr(*parts)).pixels[0, 0], ORANGE, atol=1e-4)


@pytest.mark.parametrize(
    ("part", "said"),
    [
        (((1,) * 6, "a.R a.G a.B b.R b.G b.B", {}), r"layers.*\(a, b\)"),
        (((1,), "Z", {}), "channels are Z"),
        ((ORANGE, "R G B", {"colorInteropID": "pq_rec2020_display"}), "pq_rec2020"),
    ],
)
def test_exr_refusals(exr, part, said):
    with pytest.raises(bn.BurnishError, match=said):
        bn.Environment.load(exr(part))


def test_the_picture_is_the_display_window(exr):
    window = {"x": 3, "y": 9, "full_x": 2, "full_y": 10, "full_width": 6, "full_height": 3}
    wanted = np.zeros((3, 6, 3))
    wanted[0, 1:5] = PICTURE[1]
    assert_allclose(read_image(exr((PICTURE, "R G B", window))), wanted)


def test_a_texture_gets_straight_alpha_and_an_environment_the_light_as_stored(exr):
    path = exr(((0.1, 0.2, 0.4, 0.5), "R G B A", {}))
    assert_allclose(bn.Texture.load(path).pixels[0, 0], (0.2, 0.4, 0.8, 0.5))
    assert_allclose(bn.Environment.load(path).pixels[0, 0], (0.1, 0.2, 0.4))


@pytest.mark.parametrize(("is_straight", "wanted"), [(0, [50, 100, 255, 51]), (1, [10, 20, 51, 51])])
def test_a_tiff_says_which_alpha_it_has(tmp_path, is_straight, wanted):
    image = oiio.ImageBuf(np.full((1, 1, 4), (10, 20, 51, 51), np.uint8))
    image.specmod()["oiio:UnassociatedAlpha"] = is_straight
    image.write(str(tmp_path / "a.tif"))
    assert bn.Texture.load(tmp_path / "a.tif").pixels[0, 0].tolist() == wanted


def test_white_luminance_is_named_with_the_intensity_that_applies_it(exr):
    with pytest.warns(bn.BurnishWarning, match="whiteLuminance .* 203"):
        assert bn.Environment.load(exr(((1, 1, 1), "R G B", {"whiteLuminance": 203.0}))).pixels.max() == 1


def exr_directions(layout):
    """From the definitions in OpenEXR's ImfEnvmap.h."""
    if layout == "LatLong":
        longitude, latitude = np.meshgrid(np.linspace(np.pi, -np.pi, 64), np.linspace(np.pi / 2, -np.pi / 2, 32))
        return np.dstack([np.sin(longitude) * np.cos(latitude), np.sin(latitude), np.cos(longitude) * np.cos(latitude)])
    right, up = np.meshgrid(np.linspace(-1, 1, 16), np.linspace(1, -1, 16))
    one = np.ones_like(up)
    faces = (
        (one, up, right),
        (-one, up, -right),
        (right, one, up),
        (right, -one, -up),
        (-right, up, one),
        (right, up, -one),
    )
    strip = np.vstack([np.dstack(face) for face in faces])
    return strip / np.linalg.norm(strip, axis=2, keepdims=True)


@pytest.mark.parametrize("layout", ["LatLong", "CubeFace"])
def test_openexrs_environment_layouts(exr, layout):
    pixels = bn.Environment.load(
        exr((exr_directions(layout) + 1, "R G B", {"textureformat": f"{layout} Environment"}))
    ).pixels
    assert_allclose(pixels - 1, panorama_directions(*pixels.shape[:2]), atol=0.03)
