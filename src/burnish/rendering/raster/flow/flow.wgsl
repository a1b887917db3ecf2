// A point is known by its triangle and its weights, so it can be found again however that triangle moves.

#include "rendering/gpu_scene/scene.wgsl"

@group(0) var flow_places: texture_2d<u32>;
@group(0) var<uniform> flow_views: array<FlowView, 3u * MOST_VIEWS>;  // each view, its next, and its previous

// A pixel, and 1; or zeros if the point is not in that frame, or is behind its camera.
fn flow_pixel(view: u32, own: SceneTriangle, weights: vec3f) -> vec3f {
    var triangle = own;
    var exists = flow_views[view].first_place != FLOW_ABSENT;
    if flow_views[view].first_place < FLOW_SAME {
        let place = load_flow_place(flow_views[view].first_place + own.instance);
        triangle.object.row_x = place.row_x;
        triangle.object.row_y = place.row_y;
        triangle.object.row_z = place.row_z;
        exists = place.first_triangle != FLOW_ABSENT;
        if place.first_triangle < FLOW_SAME {
            triangle.vertices = table_texel(scene_meshes, place.first_triangle + own.index).xyz + place.first_vertex;
        }
    }
    let lens = flow_views[view].lens;
    let seen = (world_corners(triangle) * weights - lens.eye) * lens.axes;
    let is_ahead = seen.z > 1e-6 * length(seen.xy) || lens.kind == LENS_ORTHOGRAPHIC || lens.kind == LENS_FISHEYE;
    return select(vec3f(0.0), vec3f(lens_pixel(lens, seen), 1.0), exists && is_ahead);
}

fn write_flow(slot: u32, pixel: u32, id: u32, weights: vec3f) {
    let triangle = scene_triangle(id);
    let here = flow_pixel(3u * slot, triangle, weights).xy;
    if PLACE_FLOW != NOT_WANTED {
        let next = flow_pixel(3u * slot + 1u, triangle, weights);
        write_vector(PLACE_FLOW, pixel, vec4f((next.xy - here) * next.z, 0.0, 0.0), 2u);
    }
    if PLACE_BACKWARD_FLOW != NOT_WANTED {
        let previous = flow_pixel(3u * slot + 2u, triangle, weights);
        write_vector(PLACE_BACKWARD_FLOW, pixel, vec4f((previous.xy - here) * previous.z, 0.0, 0.0), 2u);
    }
}
