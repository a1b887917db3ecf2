"""Float64 sums over every texel, written apart from the code under test, and a way to call the shipped lookups."""

import numpy as np

from burnish.gpu import AssetCache
from burnish.ibl import ENVIRONMENT_PARTS, EnvironmentLight
from burnish.wgsl import Snippet, assemble


def texels(height, width):
    """The direction and solid angle of each texel of a panorama."""
    polar, longitude = np.meshgrid(
        (np.arange(height) + 0.5) * np.pi / height, (np.arange(width) + 0.5) * 2 * np.pi / width - np.pi, indexing="ij"
    )
    directions = np.stack([np.sin(polar) * np.cos(longitude), np.cos(polar), np.sin(polar) * np.sin(longitude)], -1)
    return directions, np.sin(polar) * 2 * np.sin(np.pi / height / 2) * 2 * np.pi / width


def random_directions(count, seed=0):
    vectors = np.random.default_rng(seed).normal(size=(count, 3))
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def ggx(n_dot_l, roughness):
    a2 = roughness**4
    return n_dot_l * a2 / ((1 + n_dot_l) / 2 * (a2 - 1) + 1) ** 2


def convolve(pixels, axes, roughness, lobe=ggx):
    """The lobe-weighted mean round each axis. GGX at roughness 1 is the cosine lobe."""
    directions, solid_angles = texels(*pixels.shape[:2])
    directions = np.ascontiguousarray(directions.reshape(-1, 3).T)
    weighted = (np.dstack([pixels, np.ones(pixels.shape[:2])]) * solid_angles[..., None]).reshape(-1, 4)
    sums = np.array([lobe(np.maximum(axis @ directions, 0), roughness) @ weighted for axis in axes])
    return sums[:, :3] / sums[:, 3:]


def relative_rms(actual, expected):
    return float(np.sqrt(np.mean((actual - expected) ** 2) / np.mean(expected**2)))


def patchy_sky(height=128, seed=0):
    """A gradient with noise, a coloured soft box and a small sun."""
    directions, _ = texels(height, 2 * height)
    pixels = (0.4 + 0.3 * directions) * np.random.default_rng(seed).uniform(0.5, 1.5, (height, 2 * height, 1))
    pixels[directions @ np.array([0.6, 0.64, 0.48]) > np.cos(0.25)] = (20, 15, 10)
    pixels[height // 3, height // 5] = np.array([0.3, 0.25, 0.2]) * height**2
    return pixels.astype(np.float32)


_PROBE = """
@group(0) var<storage> inputs: array<vec4f>;
@group(0) var<storage, read_write> outputs: array<vec4f>;
@compute @workgroup_size(GROUP_SIZE) fn main(thread: Thread) {
    let i = thread_index(thread);
    if i < arrayLength(&inputs) {
        let direction = inputs[i].xyz;
        let amount = inputs[i].w;
        outputs[i] = vec4f(EXPRESSION, 0.0);
    }
}
"""


def look_up(device, light, expression, directions, amount=0.0):
    """Evaluate a vec3f WGSL expression of `direction` and `amount`."""
    inputs = np.column_stack([directions, np.broadcast_to(amount, len(directions))]).astype(np.float32)
    source = assemble("wgsl/threads.wgsl", *ENVIRONMENT_PARTS, Snippet(_PROBE.replace("EXPRESSION", expression)))
    buffers = {"inputs": device.buffer(inputs), "outputs": device.buffer(inputs.nbytes)}
    device.run(device.kernel(source), len(inputs), light.background_resources() | buffers)
    return device.read(buffers["outputs"], np.float32).reshape(-1, 4)[:, :3].astype(np.float64)


def light_of(device, environment):
    light = EnvironmentLight(device, AssetCache(device))
    light.update(environment)
    return light
