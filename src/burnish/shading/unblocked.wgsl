// What `shade` asks of the scene round a surface, answered for a scene in which nothing blocks light.
// With shadows on, rendering/raster/shadows gives the same functions.

#include "shading/unoccluded.wgsl"

// The share that arrives of lamp `index` (in `Lighting.lamps`), which lies in the direction `toward`.
fn lamp_visibility(surface: Surface, index: u32, toward: vec3f) -> f32 {
    return 1.0;
}

// The same for a bright source that was lifted out of the environment.
fn source_visibility(surroundings: Surroundings, surface: Surface, index: u32) -> f32 {
    return 1.0;
}
