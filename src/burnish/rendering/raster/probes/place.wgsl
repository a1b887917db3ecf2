// Find where each node now lies.

#include "rendering/gpu_scene/surface.wgsl"
#include "rendering/bvh/offset.wgsl"
#include "rendering/raster/probes/surfel.wgsl"

@group(0) var new_surfels: texture_storage_2d<rgba32uint, write>;

fn normal_word_of(normal: vec3f) -> u32 {
    return pack4x8snorm(vec4f(octahedral_from_direction(normal), 0.0, 0.0));
}

fn on_mesh(node: u32) -> Surfel {
    let owner = load_owner(select(node - (probe_set.probes - probe_set.first_floor_probe), node, node < probe_set.probes));
    let anchor = load_anchor_at(owner.anchor);
    let triangle = scene_triangle(triangle_id(owner.instance, anchor.triangle));
    let corners = world_corners(triangle);
    let uv = unpack2x16unorm(anchor.weights);
    let side = select(1.0, -1.0, owner.is_back != object_is_mirrored(triangle.object));
    let facing = winding_normal(corners, vec3f(0.0, 1.0, 0.0)) * side;
    let s = surface_at(triangle, mat3x3f(vec3f(1.0 - uv.x - uv.y, uv), vec3f(0.0), vec3f(0.0)), facing, true);
    let normal = select(facing, s.normal, dot(s.normal, facing) > 0.2);
    let position = offset_origin(s.position, facing, facing, corners);
    return Surfel(position, normal_word_of(normal), facing, load_placement(owner.instance).spacing, anchor.area_and_color & 255u, LATTICE_COLORS, owner.instance, owner.is_back);
}

fn on_floor(index: u32) -> Surfel {
    let tiled = probe_set.floor;
    let row = FLOOR_CELLS + 1u;
    let tile = bitcast<vec4f>(table_texel(probe_layouts, tiled.first_tile + index / (row * row)));
    let cell = tile.z / f32(FLOOR_CELLS);
    let place = tile.xy + cell * vec2f(vec2u(index % row, index / row % row));
    let position = tiled.corner + (tiled.across.xyz * place.x + tiled.along.xyz * place.y) * (tiled.side * tiled.side);
    let spacing = cell * tiled.side;
    // Counted from the world's origin, so that a probe keeps its colour whatever the root is.
    let number = round((place - vec2f(tiled.across.w, tiled.along.w)) / cell);
    let thirds = vec2u(3.0 * fract((number + 0.5) / 3.0));  // OpenGL leaves the remainder of a negative integer undefined
    let color = thirds.x + 3u * thirds.y;
    return Surfel(position + tiled.normal * (0.002 * spacing), normal_word_of(tiled.normal), tiled.normal, spacing, color, 9u, tiled.instance, false);
}

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let node = min(thread_index(thread), probe_set.nodes - 1u);
    var surfel: Surfel;
    if HAS_TILED_FLOOR && node >= probe_set.first_floor_probe && node < probe_set.probes {
        surfel = on_floor(node - probe_set.first_floor_probe);
    } else {
        surfel = on_mesh(node);
    }
    let texels = surfel_texels(surfel);
    textureStore(new_surfels, table_place(2u * node), texels[0]);
    textureStore(new_surfels, table_place(2u * node + 1u), texels[1]);
}
