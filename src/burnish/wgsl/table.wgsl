// A table is a long array of 16-byte texels kept in a texture (see gpu/table.py).

const TABLE_ROW_BITS = 12u;

fn table_place(index: u32) -> vec2u {
    return vec2u(index & ((1u << TABLE_ROW_BITS) - 1u), index >> TABLE_ROW_BITS);
}

fn table_texel(table: texture_2d<u32>, index: u32) -> vec4u {
    return textureLoad(table, table_place(index), 0);
}
