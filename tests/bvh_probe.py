"""Cast rays through the shipped traversal, and by float64 brute force."""

import numpy as np

from burnish.gpu import AssetCache
from burnish.rendering.bvh import Bvh
from burnish.wgsl import Snippet, Struct, assemble

NO_HIT = 0xFFFFFFFF
CULLS_BACKS = 1 << 30  # a mask bit that the slot below knows
RAY = Struct("ProbeRay", origin="vec3f", t_max="f32", direction="vec3f", mask="u32")
HIT = Struct("ProbeHit", t="f32", instance="u32", triangle="u32", is_front="u32", uv="vec2f", is_blocked="u32")
SLOT = f"""
fn stops_ray(instance: u32, instance_mask: u32, triangle: u32, uv: vec2f, is_front: bool) -> bool {{
    return is_front || (instance_mask & {CULLS_BACKS}u) == 0u;
}}
"""
CAST = """
@group(0) var<storage> rays: array<ProbeRay>;
@group(0) var<storage, read_write> hits: array<ProbeHit>;

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let index = min(thread_index(thread), arrayLength(&rays) - 1u);
    let ray = rays[index];
    let hit = closest_hit(ray.origin, ray.direction, ray.t_max, ray.mask);
    let is_blocked = any_hit(ray.origin, ray.direction, ray.t_max, ray.mask);
    hits[index] = ProbeHit(hit.t, hit.instance, hit.triangle, u32(hit.is_front), hit.uv, u32(is_blocked));
}
"""


class Probe:
    def __init__(self, device, cache=None):
        self.device, self.cache = device, cache or AssetCache(device)
        self.bvh = Bvh(device, self.cache)

    def place(self, meshes, transforms=None, masks=None):
        """One instance for each of `meshes`, which may repeat."""
        self.meshes, distinct = meshes, {mesh: index for index, mesh in enumerate(dict.fromkeys(meshes))}
        self.transforms = np.reshape([np.eye(4)] * len(meshes) if transforms is None else transforms, (-1, 4, 4))
        masks = np.ones(len(meshes), np.uint32) if masks is None else np.array(masks, np.uint32)
        commands = self.device.commands()
        mesh_of = np.array([distinct[mesh] for mesh in meshes], int)
        self.bvh.update(commands, list(distinct), mesh_of, self.transforms.astype(float), masks)
        commands.submit()
        return self

    def run(self, text, threads, resources):
        parts = *Bvh.parts, "wgsl/threads.wgsl", RAY.wgsl, HIT.wgsl, Snippet(SLOT), Snippet(text)
        self.device.run(self.device.kernel(assemble(*parts)), threads, self.bvh.resources | resources)

    def cast(self, origins, directions, t_max=1e30, mask=NO_HIT):
        origins, directions = np.broadcast_arrays(np.atleast_2d(origins), np.atleast_2d(directions))
        rays = RAY.pack(len(origins), origin=origins, direction=directions, t_max=t_max, mask=mask)
        hits = self.device.buffer(HIT.pack(len(rays)))
        self.run(CAST, len(rays), {"rays": self.device.buffer(rays), "hits": hits})
        return self.device.read(hits, HIT.dtype, len(rays))

    def triangles(self):
        """The world corners (T×3×3) of all triangles, with the instance and the row of each."""
        placed = [
            (index, (mesh.offsets @ matrix[:3, :3].T + matrix[:3, 3])[mesh.indices])
            for index, (mesh, matrix) in enumerate(zip(self.meshes, self.transforms, strict=True))
            if mesh.mode == "triangles"
        ]
        instances = np.concatenate([np.full(len(corners), index) for index, corners in placed])
        rows = np.concatenate([np.arange(len(corners)) for _, corners in placed])
        return np.concatenate([corners for _, corners in placed]), instances, rows


def brute_force(corners, origins, directions):
    """Möller and Trumbore's t, weights (3) and facing for every pair of a ray and a triangle: rays×triangles."""
    a, first, second = corners[:, 0], corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]
    normals = np.cross(first, second)
    moments = np.cross(origins, directions)
    with np.errstate(all="ignore"):
        determinants = -directions @ normals.T
        t = (origins @ normals.T - (a * normals).sum(1)) / determinants
        u = (moments @ second.T - directions @ np.cross(second, a).T) / determinants
        v = (directions @ np.cross(first, a).T - moments @ first.T) / determinants
        return t, np.stack([1 - u - v, u, v]), determinants > 0
