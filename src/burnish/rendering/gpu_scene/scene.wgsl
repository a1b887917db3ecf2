// Read a triangle of the scene by its id. meshes.py, instances.py and draws.py describe the tables.

#include "wgsl/math.wgsl"
#include "wgsl/table.wgsl"

@group(1) var scene_meshes: texture_2d<u32>;
@group(1) var scene_instances: texture_2d<u32>;
@group(1) var scene_blocks: texture_2d<u32>;
@group(1) var<uniform> scene_numbering: Numbering;

struct SceneTriangle {
    exists: bool,     // false for the ids that pad an instance's last block
    instance: u32,
    object: Object,   // that instance's record
    bin: u32,
    index: u32,       // its row in the mesh
    one_sided: bool,  // it has a twin that faces the other way, so it is seen from the front only
    vertices: vec3u,
}

fn scene_block(id: u32) -> vec4u {
    return table_texel(scene_blocks, id >> scene_numbering.block_bits);
}

fn scene_triangle(id: u32) -> SceneTriangle {
    let block = scene_block(id);
    let corners = table_texel(scene_meshes, block.y + min(id, block.z - 1u));
    let object = load_object(block.x);
    return SceneTriangle((id < block.z), block.x, object, block.w, corners.w & ~ONE_SIDED, corners.w >= ONE_SIDED, corners.xyz + object.first_vertex);
}

fn triangle_id(instance: u32, triangle: u32) -> u32 {
    return load_object(instance).first_id + triangle;
}

fn is_seen_from_behind(triangle: SceneTriangle) -> bool {
    return triangle.object.double_sided && !triangle.one_sided;
}

// Of two faces that lie on each other, a ray meets only the one that faces it. For a BVH's `stops_ray`.
fn is_back_of_twin(instance: u32, instance_mask: u32, triangle: u32, is_front: bool) -> bool {
    if is_front || (instance_mask & MASK_HAS_TWINS) == 0u {
        return false;
    }
    return scene_triangle(triangle_id(instance, triangle)).one_sided;
}

// The transpose of the object's linear part, so that `vector * object_axes(object)` is in world space.
fn object_axes(object: Object) -> mat3x3f {
    return mat3x3f(object.row_x.xyz, object.row_y.xyz, object.row_z.xyz);
}

fn object_scale(object: Object) -> f32 {
    return max(max3(max(abs(object.row_x.xyz), max(abs(object.row_y.xyz), abs(object.row_z.xyz)))), 1e-30);
}

// The axes scaled to about 1, so that their products neither overflow nor vanish.
fn object_shape(object: Object) -> mat3x3f {
    return object_axes(object) * (1.0 / object_scale(object));
}

fn object_is_mirrored(object: Object) -> bool {
    let shape = object_shape(object);
    return dot(cross(shape[0], shape[1]), shape[2]) < 0.0;
}

fn local_position(vertex: u32) -> vec4f {
    return vec4f(bitcast<vec3f>(table_texel(scene_meshes, vertex).xyz), 1.0);
}

fn world_position(object: Object, vertex: u32) -> vec3f {
    let local = local_position(vertex);
    return vec3f(dot(object.row_x, local), dot(object.row_y, local), dot(object.row_z, local));
}

fn world_corners(triangle: SceneTriangle) -> mat3x3f {
    let object = triangle.object;
    return mat3x3f(world_position(object, triangle.vertices.x), world_position(object, triangle.vertices.y), world_position(object, triangle.vertices.z));
}

fn unpacked_direction(packed: u32) -> vec3f {
    return direction_from_octahedral(unpack2x16snorm(packed));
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
