// Write a batch's passes (see layout.py). PLACE_… says how many words of each pixel come before a pass.

// The pixels of all the batch's tiles together.
#slot fn output_pixels() -> u32

@group(0) var<storage, read_write> output_words: array<u32>;

fn write_word(place: u32, pixel: u32, word: u32) {
    if place != NOT_WANTED {
        output_words[place * output_pixels() + pixel] = word;
    }
}

// `length` is 2, 3 or 4.
fn write_vector(place: u32, pixel: u32, value: vec4f, length: u32) {
    if place != NOT_WANTED {
        let first = place * output_pixels() + pixel * length;
        let words = bitcast<vec4u>(value);
        output_words[first] = words.x;
        output_words[first + 1u] = words.y;
        if length > 2u {
            output_words[first + 2u] = words.z;
        }
        if length > 3u {
            output_words[first + 3u] = words.w;
        }
    }
}
