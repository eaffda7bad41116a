#version 450
// The strides of std140 and std430, row-major matrices, arrays of blocks and the length of a runtime array.
//! buffer 1 f32 0..44
//! buffer 2 f32 100..117
//! buffer 3 f32 7
//! buffer 4 f32 8
//! expect 0 f32 8 12 13 14 16 17 21 25 29 33 40 41 108 110 3 7 8 0 1 4 2 5 3 6
layout(local_size_x = 1) in;
struct Pair { vec2 first; float second; };
layout(binding = 0) buffer Results { float results[17]; layout(row_major) mat2x3 written; };
layout(binding = 1, std140) uniform Uniforms {
    float scalars[3];
    vec3 vector;
    mat2 columns;
    layout(row_major) mat2x3 rows;
    Pair pairs[2];
};
layout(binding = 2, std430) readonly buffer Items { vec3 header; Pair items[]; };
layout(binding = 3) uniform Block { float value; } blocks[2];

void main() {
    uint one = gl_NumWorkGroups.x;
    Pair pair = pairs[one], item = items[one];
    vec3 column = rows[one];
    results = float[](
        scalars[2], vector.x, vector.y, vector[2 * one], columns[0].x, columns[0].y, columns[one][one],
        column.x, column.y, column.z, pair.first.x, pair.first.y, item.first.x, item.second, items.length(),
        blocks[0].value, blocks[one].value);
    written = mat2x3(1, 2, 3, 4, 5, 6);
}
