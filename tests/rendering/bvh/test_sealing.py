"""No ray leaves a closed room, and none meets the face that it left."""

import numpy as np
import pytest
from bvh_probe import NO_HIT, Probe

import burnish as bn

WALKS = """
@group(0) var<storage> corners: array<vec4f>; // in the world, three for each triangle of each instance
@group(0) var<storage> start: array<vec4f>;
@group(0) var<storage, read_write> faults: array<atomic<u32>>; // rays that escaped; rays that met their own wall

var<private> seed: u32;

fn random() -> f32 {
    seed = seed * 747796405u + 2891336453u;
    let word = ((seed >> ((seed >> 28u) + 4u)) ^ seed) * 277803737u;
    return f32(((word >> 22u) ^ word) >> 8u) * 0x1p-24;
}

// Each ray is aimed at a random point of a random triangle's edge, or at a corner.
@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    seed = thread_index(thread) * 9781u;
    var origin = start[0].xyz;
    var wall = NO_HIT;
    for (var bounce = 0; bounce < 8; bounce++) {
        let aim = u32(random() * f32(arrayLength(&corners)));
        let edge = mix(corners[aim].xyz, corners[aim / 3u * 3u + (aim + 1u) % 3u].xyz, max(1.1 * random() - 0.1, 0.0));
        let is_inward = aim / 6u == wall || bounce % 2 == 1;
        let direction = normalize(select(edge, start[0].xyz, is_inward) - origin);
        let hit = closest_hit(origin, direction, 1e30, 1u);
        if hit.instance == NO_HIT || (is_inward && hit.instance == wall) {
            atomicAdd(&faults[u32(hit.instance != NO_HIT)], 1u);
            break;
        }
        wall = hit.instance;
        let at = 3u * (2u * hit.instance + hit.triangle);
        let a = corners[at].xyz;
        let b = corners[at + 1u].xyz;
        let c = corners[at + 2u].xyz;
        let normal = normalize(cross(normalize(b - a), normalize(c - a)));
        let position = a + hit.uv.x * (b - a) + hit.uv.y * (c - a);
        origin = offset_origin(position, normal * -sign(dot(normal, direction)), -direction, mat3x3f(a, b, c));
    }
}
"""
SQUARE = bn.Mesh([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]], [[0, 1, 2], [0, 2, 3]])


def room(rng, scale, is_turned, distance):
    """Six instances of one square that meet edge to edge, and the room's centre."""
    world = np.eye(4)
    world[:3, :3] = (
        (np.linalg.qr(rng.normal(size=(3, 3)))[0] if is_turned else np.eye(3)) * rng.uniform(0.4, 1, 3) * scale
    )
    world[:3, 3] = rng.normal(size=3) * distance * scale
    walls = np.tile(np.eye(4), (6, 1, 1))
    for index, wall in enumerate(walls):
        wall[:3, :3] = np.roll(np.eye(3), index, 0)
        wall[:3, 3] = wall[:3, 2] * (-1) ** (index // 3)
    return world @ walls, world[:3, 3]


ROOMS = [(scale, is_turned, distance) for scale in (1e-3, 1, 1e4) for is_turned, distance in [(0, 0), (1, 0), (1, 30)]]


@pytest.mark.parametrize("scale, is_turned, distance", ROOMS)
def test_rays_aimed_at_the_seams_of_a_room_hit(device, scale, is_turned, distance):
    rng = np.random.default_rng(1)
    walls, centre = room(rng, scale, is_turned, distance)
    probe = Probe(device).place([SQUARE] * 6, walls)
    corners = probe.triangles()[0][rng.integers(12, size=30_000)]
    weights = rng.dirichlet([1] * 3, len(corners)) * rng.permuted(np.tile([[0, 1, 1], [0, 0, 1]], (15_000, 1)), axis=1)
    aims = np.einsum("rc,rcx->rx", weights / weights.sum(1, keepdims=True), corners)
    origins = centre + rng.uniform(-0.2, 0.2, aims.shape) * scale * rng.integers(2, size=(len(aims), 1))
    assert (probe.cast(origins, aims - origins)["instance"] != NO_HIT).all()


def test_rays_aimed_at_the_vertices_and_edges_of_a_ball_hit(device):
    ball = bn.Sphere()
    corners = ball.positions[ball.indices]
    aims = np.concatenate([corners[:, 0], (corners[:, 0] + corners[:, 1]) / 2, (corners[:, 1] + corners[:, 2]) / 2])
    for origin in ([0, 0, 0], [0.1, -0.2, 0.05]):
        hits = Probe(device).place([ball]).cast(origin, aims - origin)
        assert np.abs(hits["t"] - 1).max() < 1e-4 and not hits["is_front"].any()


@pytest.mark.parametrize("scale, is_turned, distance", ROOMS)
def test_walks_into_the_corners_of_a_room_stay_inside(device, scale, is_turned, distance):
    walls, centre = room(np.random.default_rng(2), scale, is_turned, distance)
    probe = Probe(device).place([SQUARE] * 6, walls)
    corners = np.pad(probe.triangles()[0], ((0, 0), (0, 0), (0, 1))).astype("f4")
    faults = device.buffer(8)
    start = device.buffer(np.array([*centre, 0], "f4"))
    probe.run(WALKS, 6400, {"corners": device.buffer(corners), "start": start, "faults": faults})
    assert device.read(faults, np.uint32, 2).tolist() == [0, 0]
