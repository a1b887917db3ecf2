"""Recover a texture from pictures of a known mesh, by gradient descent through the `uv` pass. Writes fitted.png.

The pass says where each pixel reads the texture. That read is linear in the texels, so any framework can
differentiate it (`grid_sample` in PyTorch). Here NumPy does, and the pictures are of the colour alone, with no light.
"""

import numpy as np
from PIL import Image

import burnish as bn


def bilinear_taps(uv, side):
    """The four texels that each of N coordinates reads, and their weights: 4×N. Row 0 is at v = 0, and edges wrap."""
    place = uv * side - 0.5
    corners = np.floor(place).astype(int) + np.array([[[0, 0]], [[1, 0]], [[0, 1]], [[1, 1]]])
    return corners[..., 1] % side * side + corners[..., 0] % side, (1 - np.abs(place - corners)).prod(2)


def fit(mesh, cameras, pictures, side, steps=60):
    """The side×side×3 texture that best explains N×H×W×3 linear pictures. Texels that no view sees stay grey."""
    scene = bn.Scene()
    scene.add(mesh)
    batch = bn.Renderer().render_batch(scene, cameras, size=pictures.shape[2:0:-1], passes=["uv", "id"])
    (texels, weights), wanted = bilinear_taps(batch.uv[batch.id > 0], side), pictures[batch.id > 0]
    rates = 1 / (np.bincount(texels.ravel(), weights.ravel(), side**2) + 1e-6)  # less for texels that many pixels read
    texture = np.full((3, side**2), 0.5)
    for _ in range(steps):
        for channel, target in zip(texture, wanted.T, strict=True):
            errors = (channel[texels] * weights).sum(0) - target
            channel -= rates * np.bincount(texels.ravel(), (weights * errors).ravel(), side**2)
    return texture.T.reshape(side, side, 3)


def photograph(mesh, texture, size):
    """Cameras above and below the mesh, and what they see."""
    scene = bn.Scene()
    scene.add(mesh, bn.PbrMaterial(base_color=1, base_color_map=bn.Texture(texture, mipmaps=False)))
    cameras = bn.orbit(scene, 4, elevation=50) + bn.orbit(scene, 4, elevation=-50, azimuth=75)
    return cameras, bn.Renderer().render_batch(scene, cameras, size=size, passes=["albedo"]).albedo


if __name__ == "__main__":
    torus, secret = bn.Torus(), np.random.default_rng(0).random((8, 8, 3)).repeat(4, 0).repeat(4, 1)
    fitted = fit(torus, *photograph(torus, secret, 192), side=32)
    print(f"mean error: {np.abs(fitted - secret).mean():.4f}")
    Image.fromarray(np.uint8(255 * np.hstack([secret, fitted]).clip(0, 1) ** (1 / 2.2))).save("fitted.png")
