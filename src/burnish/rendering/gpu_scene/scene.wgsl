// Read a triangle of the staged scene by its id. meshes.py and draws.py describe the tables.

#include "wgsl/math.wgsl"
#include "wgsl/table.wgsl"

@group(1) var scene_meshes: texture_2d<u32>;
@group(1) var scene_instances: texture_2d<u32>;
@group(1) var scene_blocks: texture_2d<u32>;
@group(1) var<uniform> scene_numbering: Numbering;

struct SceneTriangle {
    exists: bool,  // false for the ids that pad an object's last block
    object_index: u32,
    object: Object,
    bin: u32,
    index: u32,
    vertices: vec3u,
}

fn scene_block(id: u32) -> vec4u {
    return table_texel(scene_blocks, id >> scene_numbering.block_bits);
}

fn scene_triangle(id: u32) -> SceneTriangle {
    let block = scene_block(id);
    let corners = table_texel(scene_meshes, block.y + min(id, block.z - 1u));
    return SceneTriangle(id < block.z, block.x, load_object(block.x * 4u), block.w, corners.w, corners.xyz);
}

// The transpose of the object's linear part, so that `vector * object_axes(object)` is in world space.
fn object_axes(object: Object) -> mat3x3f {
    return mat3x3f(object.row_x.xyz, object.row_y.xyz, object.row_z.xyz);
}

// The axes scaled to about 1, so that their products neither overflow nor vanish.
fn object_shape(object: Object) -> mat3x3f {
    let largest = max3(max(abs(object.row_x.xyz), max(abs(object.row_y.xyz), abs(object.row_z.xyz))));
    return object_axes(object) * (1.0 / max(largest, 1e-30));
}

fn object_is_mirrored(object: Object) -> bool {
    let shape = object_shape(object);
    return dot(cross(shape[0], shape[1]), shape[2]) < 0.0;
}

fn world_position(object: Object, vertex: u32) -> vec3f {
    let local = vec4f(bitcast<vec3f>(table_texel(scene_meshes, vertex).xyz), 1.0);
    return vec3f(dot(object.row_x, local), dot(object.row_y, local), dot(object.row_z, local));
}

fn unpacked_direction(packed: u32) -> vec3f {
    let folded = unpack2x16snorm(packed);
    let z = 1.0 - abs(folded.x) - abs(folded.y);
    let unfold = max(-z, 0.0);
    return normalize(vec3f(folded - select(vec2f(-unfold), vec2f(unfold), folded >= vec2f(0.0)), z));
}

struct Vertex {
    normal: vec3f,
    tangent: vec4f,
    uv0: vec2f,
    uv1: vec2f,
    color: vec4f,
}

fn scene_vertex(vertex: u32, has_extras: bool) -> Vertex {
    let second = table_texel(scene_meshes, vertex + 1u);
    let uv = bitcast<vec2f>(second.xy);
    let normal = unpacked_direction(table_texel(scene_meshes, vertex).w);
    var result = Vertex(normal, vec4f(unpacked_direction(second.z), bitcast<f32>(second.w)), uv, uv, vec4f(1.0));
    if has_extras {
        let third = table_texel(scene_meshes, vertex + 2u);
        result.uv1 = bitcast<vec2f>(third.xy);
        result.color = vec4f(unpack2x16unorm(third.z), unpack2x16unorm(third.w));
    }
    return result;
}
