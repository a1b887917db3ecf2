// Develop a strip of a traced picture. `radiance` comes in without its background, and leaves with it.

#include "rendering/traced/sampler.wgsl"
#include "wgsl/threads.wgsl"

@group(0) var<uniform> strip: Strip;
@group(0) var<uniform> view_lens: Lens;
@group(0) var<storage, read_write> radiance: array<vec4f>;
@group(0) var<storage, read_write> rgba: array<u32>;

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let index = thread_index(thread);
    if index < strip.pixels {
        let pixel = strip.first_pixel + index;
        let corner = vec2f(vec2u(pixel % strip.size.x, pixel / strip.size.x));
        // The sky is filtered and put out of focus as the scene is. Adding it only now spares it the denoiser.
        var sky = vec4f(0.0);
        for (var count = 0u; count < strip.sky_samples; count++) {
            let place = corner + hammersley(count, strip.sky_samples) + vec2f(0.0, 0.5 / f32(strip.sky_samples));
            sky += sky_behind(lens_ray(view_lens, place, sequence_point(pixel, count).xy).direction);
        }
        let surfaces = radiance[index];
        var light = surfaces + sky * ((1.0 - surfaces.a) / max(sky.a, 1.0));
        light.a = select(light.a, 1.0, sky.a > 0.0);
        let developed = develop(light, vec3f(0.0, 1.0, 0.0), corner + 0.5, vec2f(strip.size));
        radiance[index] = developed.radiance;
        rgba[index] = developed.rgba;
    }
}
