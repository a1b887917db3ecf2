// For a MaterialVariant that lets no light through.

fn transmitted_light(surface: Surface, inputs: Inputs, response: Response) -> vec3f {
    return vec3f(0.0);
}
