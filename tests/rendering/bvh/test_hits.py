"""Traversal against float64 brute force."""

import gc

import numpy as np
import pytest
from bvh_probe import CULLS_BACKS, NO_HIT, Probe, brute_force

import burnish as bn
from burnish.rendering.bvh import BACKS_LOSE_TIES, records, refit
from burnish.rendering.bvh.tree import Trees

SQUARE = bn.Mesh([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]], [[0, 1, 2], [0, 2, 3]])


def soup(rng, count, size=0.3):
    return bn.Mesh((rng.uniform(-1, 1, (count, 1, 3)) + rng.normal(0, size, (count, 3, 3))).reshape(-1, 3))


def turn(rng):
    q = np.linalg.qr(rng.normal(size=(3, 3)))[0]
    return q * np.linalg.det(q)


def placed(linear=1, at=0):
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = np.dot(linear, np.eye(3)), at
    return matrix


def scattered(rng, count):
    return [placed(turn(rng) * rng.uniform(0.3, 1, 3), rng.uniform(-2, 2, 3)) for _ in range(count)]


def assert_as_brute_force(probe, rng, scale=1.0, rays=400):
    corners, instances, rows = probe.triangles()
    origins = (rng.uniform(-4, 4, (rays, 3)) * scale).astype("f4")
    aims = np.einsum("rc,rcx->rx", rng.dirichlet([1] * 3, rays), corners[rng.integers(len(corners), size=rays)])
    directions = np.where(np.arange(rays)[:, None] % 4, aims - origins, rng.normal(0, scale, (rays, 3))).astype("f4")
    t_max = rng.choice([0.7, 1e30], rays)
    hits = probe.cast(origins, directions, t_max)
    t, weights, is_front = brute_force(corners, origins.astype(float), directions.astype(float))
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    lengths = np.outer(np.linalg.norm(directions.astype(float), axis=1), np.linalg.norm(normals, axis=1))
    is_steep = np.abs(directions @ normals.T) > 0.01 * lengths  # float32 cannot place a grazing hit
    nearest = np.where(is_steep & (weights.min(0) > 1e-3) & (t > 1e-4) & (t < t_max[:, None] - 1e-4), t, np.inf).min(1)
    is_hit = hits["instance"] != NO_HIT
    assert np.isfinite(nearest).mean() > 0.2
    assert (hits["is_blocked"] == is_hit).all()
    assert (np.where(is_hit, hits["t"], np.inf) <= nearest + 1e-4).all()

    found, hits = np.flatnonzero(is_hit), hits[is_hit]
    named = np.searchsorted(instances, hits["instance"]) + hits["triangle"]
    assert (rows[named] == hits["triangle"]).all() and (hits["t"] > 0).all() and (hits["t"] < t_max[found]).all()
    by_weights = np.einsum("rc,rcx->rx", np.column_stack([1 - hits["uv"].sum(1), hits["uv"]]), corners[named])
    errors = np.abs(origins[found] + hits["t"][:, None] * directions[found] - by_weights).max(1)
    assert (errors < np.where(is_steep[found, named], 2e-4, 1e-2) * scale).all()
    is_mirrored = np.linalg.det(probe.transforms[hits["instance"], :3, :3]) < -1e-12 * scale**3
    return hits["is_front"] == (is_front[found, named] != is_mirrored)


@pytest.mark.parametrize("seed, scale", [(0, 1), (1, 1e-3), (2, 1e4), (3, 1e-9), (4, 1e9)])
def test_instances_of_several_meshes(device, seed, scale):
    rng = np.random.default_rng(seed)
    meshes = [soup(rng, count) for count in (1, 2, 3, 5, 40, 300)] + [bn.Mesh(rng.normal(size=(4, 3)), mode="lines")]
    chosen = meshes + [meshes[index] for index in rng.integers(len(meshes), size=12)]
    transforms = [placed(scale) @ each @ placed(rng.choice([-1, 1])) for each in scattered(rng, len(chosen))]
    assert assert_as_brute_force(Probe(device).place(chosen, transforms), rng, scale).all()


@pytest.mark.parametrize("thickness", [0, 1e-12, 1e-6, -1e-3, 0.05])
@pytest.mark.parametrize("along_own_axis", [True, False])
def test_flattened_instances(device, thickness, along_own_axis):
    rng = np.random.default_rng(5)
    mesh = soup(rng, 30)
    inner = [np.eye(3) if along_own_axis else turn(rng) for _ in range(5)]
    transforms = [placed(turn(rng) * [1, thickness, 2] @ each, rng.uniform(-2, 2, 3)) for each in inner]
    facing_agrees = assert_as_brute_force(Probe(device).place([mesh] * 5, transforms), rng)
    assert facing_agrees.all() or thickness == 0


def test_instances_without_area_are_missed(device):
    lines = bn.Mesh([[0, 0, -1], [0, 0, 1]], mode="lines")
    sliver = bn.Mesh([[-1, 0, 0], [0, 0, 0], [1, 0, 0]])
    probe = Probe(device).place(
        [SQUARE, SQUARE, lines, sliver], [placed(0), placed(np.diag([1, 0, 0]))] + [placed()] * 2
    )
    assert probe.cast([0, 0, 1], [0, 0, -1])["instance"] == NO_HIT
    assert probe.place([]).cast([0, 0, 1], [0, 0, -1])["instance"] == NO_HIT
    assert probe.place([lines, SQUARE]).cast([0, 0, 1], [0, 0, -1])["instance"] == 1


def test_a_ray_that_is_not_a_number_misses(device):
    hits = (
        Probe(device)
        .place([SQUARE])
        .cast([[0, 0, np.nan], [0, 0, 1], [0, 0, 1]], [[0, 0, -1], [0, 0, 0], [np.inf] * 3])
    )
    assert (hits["instance"] == NO_HIT).all()


def test_masks_and_the_slot_choose_what_is_hit(device):
    probe = Probe(device).place([SQUARE] * 3, [placed(at=[0, 0, z]) for z in (0, 1, 2)], [1 | CULLS_BACKS, 2, 4])
    assert probe.cast([[0, 0, 5]] * 4, [0, 0, -1], mask=[7, 3, 1, 8])["instance"].tolist() == [2, 1, 0, NO_HIT]
    assert probe.cast([[0, 0, -5]] * 2, [0, 0, 1], mask=[7, 1])["instance"].tolist() == [1, NO_HIT]


def test_ties_go_to_the_first_instance_and_triangle(device):
    rng = np.random.default_rng(6)
    stack = bn.Mesh(SQUARE.positions, [[0, 1, 2]] * 50)
    hits = Probe(device).place([stack] * 9).cast(rng.uniform(1, 3, (50, 3)) * [0.1, -0.1, 1], [0.01, 0.02, -1])
    assert (hits["instance"] == 0).all() and (hits["triangle"] == 0).all()


def test_marked_backs_lose_to_faces_that_coincide(device):
    rng = np.random.default_rng(7)
    pose = placed(turn(rng), [3, 1, 2])
    flipped = pose @ placed(np.diag([1.3, -1.7, -1]))
    origins = rng.uniform([-0.5, -0.5, -2], [0.5, 0.5, -1], (200, 3)) @ pose[:3, :3].T + pose[:3, 3]
    probe = Probe(device).place([SQUARE] * 2, [pose, flipped], [1 | BACKS_LOSE_TIES] * 2)
    assert (probe.cast(origins, pose[:3, 2])["instance"] == 1).all()


@pytest.mark.parametrize("way", ["cpu", "gpu", "too large to refit"])
def test_edits_give_the_hits_of_a_fresh_tree(device, monkeypatch, way):
    monkeypatch.setattr(type(device.adapter), "is_cpu", way != "gpu")
    monkeypatch.setattr(refit, "_SMALL_LEVEL", 256)
    if way == "too large to refit":
        monkeypatch.setattr(refit, "spare_bytes", lambda device: 0)
    rng = np.random.default_rng(8)
    rests, probe = [soup(rng, count) for count in (1, 7, 900)], Probe(device)
    meshes, transforms = rests * 3, scattered(rng, 9)
    origins, directions = rng.uniform(-3, 3, (2, 3000, 3))
    for step in range(8):
        for index in rng.integers(9, size=3):
            meshes[index] = meshes[index].deformed(
                meshes[index].positions + rng.normal(0, 0.2, 3) ** 2 * rng.normal(size=meshes[index].positions.shape)
            )
            transforms[index] = placed(at=rng.normal(0, 0.1 * step, 3)) @ transforms[index]
        count = 9 - step // 6
        hits = probe.place(meshes[:count], transforms[:count]).cast(origins, directions)
        assert assert_as_brute_force(probe, rng, rays=100).all()
        rebuilt = [bn.Mesh(mesh.positions, mesh.indices) for mesh in meshes[:count]]
        fresh = Probe(device).place(rebuilt, transforms[:count]).cast(origins, directions)
        for name in ("instance", "triangle", "uv", "is_front"):
            assert (hits[name] == fresh[name]).all()


def test_scenes_share_trees_and_give_them_back(device):
    rng = np.random.default_rng(9)
    kept, probe = soup(rng, 50), Probe(device)
    other = Probe(device, probe.cache).place([kept])
    before = probe.cache.nbytes
    assert probe.place([kept, kept]).cache.nbytes == before
    for _ in range(30):
        probe.place([kept, soup(rng, 400), soup(rng, 3)])
        gc.collect(0)
    assert probe.cache.heap("bvh").table.texels < 20_000
    assert assert_as_brute_force(other, rng).all() and assert_as_brute_force(probe, rng).all()


def nested(count):
    """Each is a little larger than the one before, which left alone makes a chain."""
    return np.geomspace(1e-4, 1e4, count)[:, None, None] * np.array([[1, 0, 0], [0, 1, 0], [0, 0, 1]])


@pytest.mark.parametrize(
    "corners",
    [
        nested(3000),
        nested(90),
        np.ones((5000, 3, 3)),
        np.cumsum(np.arange(20_000))[:, None, None] * [1, 0, 0] + np.eye(3),
    ],
    ids=["nested", "few nested", "one point", "widening gaps"],
)
@pytest.mark.parametrize("most_depth", [10, records.BLAS_DEPTH])
def test_no_input_passes_the_depth_that_the_stack_holds(corners, most_depth):
    boxes = records.triangle_boxes(corners.astype("f4").swapaxes(0, 1))
    trees = Trees.over(boxes, np.array([len(corners)]), most_depth)
    assert len(trees.level_ends) - 1 <= most_depth
    assert sorted(trees.first[trees.leaves]) == list(range(len(corners)))


def test_the_deepest_trees_are_traversed_whole(device):
    mesh = bn.Mesh(nested(400).reshape(-1, 3))
    probe = Probe(device).place([mesh] * 60, [placed(1.2**-index) for index in range(60)])
    inward, outward = probe.cast([[1e4] * 3, [0] * 3], [[-1] * 3, [1] * 3])[["instance", "triangle"]].tolist()
    assert (inward, outward) == ((0, 399), (59, 0))
