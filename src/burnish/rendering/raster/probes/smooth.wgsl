// Averages each probe with its neighbours, by how far each is trusted. That evens out the steps between rays, and
// gives a probe that lies inside another object the light of those outside, so contacts get no dark seam.

#include "wgsl/table.wgsl"
#include "wgsl/threads.wgsl"
#include "rendering/raster/probes/probe.wgsl"

@group(0) var<uniform> sweep: Sweep;
@group(0) var gathered: texture_2d<u32>;
@group(0) var<storage, read> neighbours: array<i32>;  // NEIGHBOURS steps from each probe's index; 0 is none
@group(0) var smoothed: texture_storage_2d<rgba32uint, write>;

const OWN_WEIGHT = 3.0;

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let index = thread_index(thread);
    if index >= sweep.probes {
        return;
    }
    var sum: mat4x4f;  // the sources' visibilities in two columns, the shares, and the bounced light with the weight
    var best = index;  // the expansions have frames of their own, so they are chosen and not mixed
    var best_weight = 0.0;
    for (var place = 0u; place <= NEIGHBOURS; place++) {
        let step = select(neighbours[NEIGHBOURS * index + max(place, 1u) - 1u], 0, place == 0u);
        let other = u32(i32(index) + step);
        let trust = unpack4x8snorm(table_texel(gathered, PROBE_TEXELS * other + 2u).w).a;
        let weight = trust * select(f32(step != 0), OWN_WEIGHT, place == 0u);
        let texel = table_texel(gathered, PROBE_TEXELS * other);
        let roots = unpack4x8unorm(texel.z);
        let bounced = vec4f(unpack_light(texel.w), 1.0);
        sum += mat4x4f(unpack4x8unorm(texel.x), unpack4x8unorm(texel.y), roots * roots, bounced) * weight;
        best = select(best, other, weight > best_weight);
        best_weight = max(best_weight, weight);
    }
    let mean = sum * (1.0 / sum[3].a);
    let shares = pack4x8unorm(sqrt(mean[2]));
    let texel = vec4u(pack4x8unorm(mean[0]), pack4x8unorm(mean[1]), shares, pack_light(mean[3].rgb));
    textureStore(smoothed, table_place(PROBE_TEXELS * index), texel);
    textureStore(smoothed, table_place(PROBE_TEXELS * index + 1u), table_texel(gathered, PROBE_TEXELS * best + 1u));
    textureStore(smoothed, table_place(PROBE_TEXELS * index + 2u), table_texel(gathered, PROBE_TEXELS * best + 2u));
}
