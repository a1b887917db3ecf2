#include "wgsl/math.wgsl"

// Where a ray starts that leaves a triangle, so that it neither meets that triangle nor passes a wall beside it.
//
// `position` is interpolated from `corners`, in the world. `face_normal` has unit length, and points to the side that
// the ray leaves by. `view` is the unit direction back along the ray that arrived, or `face_normal` if none did.
fn offset_origin(position: vec3f, face_normal: vec3f, view: vec3f, corners: mat3x3f) -> vec3f {
    // Rounding grows with the corners' coordinates, but only those along the normal can lift a point off its plane.
    let reach = max(abs(corners[0]), max(abs(corners[1]), abs(corners[2])));
    let height = 0x1p-18 * (dot(abs(face_normal), reach) + max3(abs(position))) + 0x1p-24 * max3(reach);
    // The arriving ray crossed empty space, so backing along it passes no wall, as the normal may in a corner.
    let cosine = dot(view, face_normal);
    let back = select(0.0, height / max(cosine, 0.0625), cosine > 0.0);
    // That does not clear a wall that the ray ran along. Stepping away from the triangle's edge does.
    let inward = corners * vec3f(1.0 / 3.0) - position;
    let step_in = inward * min(height / max(max3(abs(inward)), 1e-30), 1.0);
    return position + (step_in + back * view + (height - back * cosine) * face_normal);
}
