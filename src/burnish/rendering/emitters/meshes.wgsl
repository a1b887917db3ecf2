// Draw points on a scene's emissive meshes (meshes.py and patches.py). Call these only if emitter_set.count > 0.

#include "rendering/emitters/tree.wgsl"
#include "rendering/gpu_scene/scene.wgsl"

@group(1) var<uniform> emitter_set: EmitterSet;

struct EmitterPoint {
    position: vec3f,
    normal: vec3f,         // unit, out of the front
    is_double_sided: bool,
    density: f32,          // per unit of area; 0 if there is no point
    radiance: vec3f,       // the mean over the part of the triangle round the point
    corners: mat3x3f,      // of its triangle
    emitter: MeshEmitter,
    triangle: u32,
    uv: vec2f,             // the weights of corners 1 and 2
}

// Heitz 2019: it keeps areas, and distorts less than the square root does.
fn triangle_from_square(square: vec2f) -> vec2f {
    return square - 0.5 * min(square.x, square.y);
}

fn square_from_triangle(uv: vec2f) -> vec2f {
    return uv + min(uv.x, uv.y);
}

fn mesh_emitter(index: u32) -> MeshEmitter {
    return load_mesh_emitter(emitter_set.records + index * MESH_EMITTER_TEXELS);
}

fn patch_weight(emitter: MeshEmitter, index: u32) -> f32 {
    return f32(emitter_texel(emitter.patches + index + 1u).x - emitter_texel(emitter.patches + index).x);
}

// The unit normal, then the area. Edges of about unit length keep the product's length in range at any scale.
fn area_and_normal(corners: mat3x3f) -> vec4f {
    let size = max(max3(max(abs(corners[1] - corners[0]), abs(corners[2] - corners[0]))), 1e-30);
    let product = cross((corners[1] - corners[0]) / size, (corners[2] - corners[0]) / size);
    return vec4f(normalize_or(product, vec3f(0.0)), 0.5 * length(product) * size * size);
}

// `u` is uniform in [0, 1)³. What seems to light `receiver` most is drawn most often.
fn sample_emitter_point(receiver: vec3f, u: vec3f) -> EmitterPoint {
    let pick = pick_emitter(emitter_set.tree, receiver, u.z);
    let emitter = mesh_emitter(pick.emitter);
    let cluster = emitter_texel(emitter.patches + emitter.rank);
    let wanted = cluster.z + min(u32(u.x * f32(cluster.w)), cluster.w - 1u);
    var index = cluster.x;
    var last = cluster.y;
    while index < last {
        let middle = (index + last + 1u) / 2u;
        let is_reached = emitter_texel(emitter.patches + middle).x <= wanted;
        index = select(index, middle, is_reached);
        last = select(middle - 1u, last, is_reached);
    }
    let found = emitter_texel(emitter.patches + index);
    let weight = patch_weight(emitter, index);
    let grid = emitter_texel(emitter.patches + EMITTER_CLUSTERS + found.y);
    let cell = vec2u((index - grid.x) % grid.y, (index - grid.x) / grid.y);
    let within = vec2f((f32(wanted - found.x) + 0.5) / max(weight, 1.0), u.y);
    let uv = triangle_from_square((vec2f(cell) + within) / f32(grid.y));

    let triangle = scene_triangle(triangle_id(emitter.instance, found.y));
    let corners = world_corners(triangle);
    let face = area_and_normal(corners);
    let chance = pick.chance * weight / max(f32(cluster.w), 1.0) * f32(grid.y * grid.y);

    var point: EmitterPoint;
    point.position = corners * vec3f(1.0 - uv.x - uv.y, uv);
    point.normal = face.xyz * select(1.0, -1.0, object_is_mirrored(triangle.object));
    point.is_double_sided = is_seen_from_behind(triangle);
    point.density = select(0.0, chance / face.w, face.w > 0.0);
    point.radiance = emitter.emissive * vec3f(unpack2x16float(found.z), unpack2x16float(found.w).x);
    point.corners = corners;
    point.emitter = emitter;
    point.triangle = found.y;
    point.uv = uv;
    return point;
}

// The density, per unit of area, with which `sample_emitter_point` draws this point of any triangle of the scene.
fn emitter_point_density(receiver: vec3f, instance: u32, triangle: u32, uv: vec2f) -> f32 {
    let first = emitter_word(emitter_set.first_of_instances, instance);
    if instance >= emitter_set.listed_instances || first == NO_EMITTER {
        return 0.0;
    }
    let grid = emitter_texel(mesh_emitter(first).patches + EMITTER_CLUSTERS + triangle);
    let emitter = mesh_emitter(first + grid.z);
    let cell = vec2u(min(square_from_triangle(uv), vec2f(BELOW_ONE)) * f32(grid.y));
    let share = patch_weight(emitter, grid.x + cell.y * grid.y + cell.x) / max(f32(emitter_texel(emitter.patches + grid.z).w), 1.0);
    let area = area_and_normal(world_corners(scene_triangle(triangle_id(instance, triangle)))).w;
    return leaf_chance(emitter_set.tree, receiver, emitter.leaf) * share * f32(grid.y * grid.y) / max(area, 1e-37);
}
