// What a pass hands to `shade`, and what it gets back. Vectors are in world space.

struct Surface {
    position: vec3f,          // relative to the scene's origin
    view: vec3f,              // unit, toward the camera
    face_normal: vec3f,       // unit, of the flat triangle, on the camera's side
    normal: vec3f,            // unit, interpolated, negated on a back face
    tangent: vec3f,           // unit and at right angles to `normal`, negated on a back face
    bitangent: vec3f,         // likewise, with handedness and mirroring applied: where a normal map's green points
    normal_spread: f32,       // the squared change of `normal` across one pixel
    uv0: mat3x2f,             // the coordinate, and its change across one pixel in x and in y
    uv1: mat3x2f,
    color: vec4f,             // the vertex colour, or 1
    scale: f32,               // world units for each mesh unit
    material: u32,            // the first texel of the material's record
    object: u32,              // the index in the scene's objects
    triangle: u32,            // the index in the mesh's triangles
    weights: vec3f,           // barycentric
    is_front: bool,
    smooth_position: vec3f,   // `position`, lifted onto the curved surface that the vertex normals imply
}

// The five parts of the light are not multiplied by the opacity.
struct Shaded {
    direct_diffuse: vec3f,
    direct_specular: vec3f,
    indirect_diffuse: vec3f,
    indirect_specular: vec3f,
    emission: vec3f,
    opacity: f32,
    normal: vec3f,
    albedo: vec3f,
    roughness: f32,
    metallic: f32,
}
