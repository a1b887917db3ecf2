// What a pass hands to `shade`, and what it gets back. Vectors are in world space.

struct Surface {
    position: vec3f,          // relative to the scene's origin
    view: vec3f,              // unit, toward the camera
    face_normal: vec3f,       // unit, of the flat triangle, on the camera's side
    normal: vec3f,            // unit, interpolated, negated on a back face
    tangent: vec3f,           // unit and at right angles to `normal`, negated on a back face
    bitangent: vec3f,         // likewise, with handedness and mirroring applied: where a normal map's green points
    least_roughness: f32,  // of highlights, where a few rays must find them
    normal_spread: f32,       // the squared change of `normal` across one pixel
    uv0: mat3x2f,             // the coordinate, and its change across one pixel in x and in y
    uv1: mat3x2f,
    color: vec4f,             // the vertex colour, or 1
    scale: f32,               // world units for each mesh unit, measured along the normal
    material: u32,            // the first texel of the material's record
    instance: u32,            // the index among the instances on the device
    triangle: u32,            // the index in the mesh's triangles
    weights: vec3f,           // barycentric
    is_front: bool,
    smooth_position: vec3f,   // `position`, lifted onto the curved surface that the vertex normals imply
}

// The lobe of a surface's sharpest reflection, for a pass that would rather trace it.
struct Gloss {
    albedo: vec3f,
    normal: vec3f,
    roughness: f32,
    traced_share: f32,   // from 1 where it is smooth enough for one ray to 0 where it is not
    in_the_open: vec3f,  // the mean radiance in the lobe if nothing blocks it
    estimated: vec3f,    // that radiance as `Surroundings` gives it; `indirect_specular` holds it, times the albedo
}

// The light that comes through a surface, which only a pass can find.
struct Passage {
    weight: vec3f,
    direction: vec3f,
    spread: f32,        // how far a rough surface turns rays from that direction, in radians
    absorption: vec3f,  // the change in the medium's absorption, for each unit of length
    thickness: f32,     // of the volume that the ray enters, as its material states it; otherwise 0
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
    openness: f32,  // `Surroundings.open`
    gloss: Gloss,
    passage: Passage,
}
