// The batch's output: for each pass in turn, every tile's pixels. PLACE_… says how many words a pixel has before it.

#include "rendering/raster/passes/work.wgsl"

@group(0) var<storage, read_write> output_words: array<u32>;

fn output_index(slot: u32, pixel: vec2u) -> u32 {
    return (slot * batch.tile_size.y + pixel.y) * batch.tile_size.x + pixel.x;
}

fn write_word(place: u32, pixel: u32, word: u32) {
    if place != NOT_WANTED {
        output_words[place * batch.output_pixels + pixel] = word;
    }
}

fn write_vector(place: u32, pixel: u32, value: vec4f, length: u32) {
    if place != NOT_WANTED {
        let first = place * batch.output_pixels + pixel * length;
        let words = bitcast<vec4u>(value);
        output_words[first] = words.x;
        output_words[first + 1u] = words.y;
        output_words[first + 2u] = words.z;
        if length == 4u {
            output_words[first + 3u] = words.w;
        }
    }
}
