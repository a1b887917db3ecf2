// What `shade` asks about the scene round a surface.
// The choices are shading/unblocked.wgsl, where nothing blocks light, and rendering/raster/surroundings.wgsl.
// Both define `Surroundings`, whose `open` is the share of the hemisphere that the scene leaves open.

#slot fn surroundings_at(surface: Surface) -> Surroundings

// The share that arrives of a lamp, of an area light, and of a bright source in the environment.
#slot fn lamp_visibility(surroundings: Surroundings, index: u32) -> vec3f
#slot fn area_visibility(surroundings: Surroundings, index: u32) -> vec3f
#slot fn source_visibility(surroundings: Surroundings, index: u32) -> vec3f

// What a white matte surface shows, given what it would show of the environment (less its sources) in the open.
#slot fn blocked_diffuse(surroundings: Surroundings, in_the_open: vec3f) -> vec3f

// The same for the radiance in a lobe round `direction`.
#slot fn blocked_reflection(surroundings: Surroundings, direction: vec3f, roughness: f32, in_the_open: vec3f) -> vec3f

// From 0 to 1: how plainly coloured glass tints the light that arrives.
#slot fn glass_color(surroundings: Surroundings) -> f32
