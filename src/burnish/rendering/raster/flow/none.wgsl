// For renders without flow.

fn write_flow(slot: u32, pixel: u32, id: u32, weights: vec3f) {}
