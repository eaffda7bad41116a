#version 450
// Control points read each other's outputs after a barrier, and write the patch's.
//! width 4
//! buffer 6 f32 0..32
//! expect 7 f32 0 0 0 0 8 0 0 0  12 0 0 0 20 0 0 0  16 0 0 0 24 0 0 0  28 0 0 0 4 0 0 0
//! expect 5 f32 0*8 25 0 0 0
//! uses output_vertices: 4, record_words: [29, 33]
layout(vertices = 4) out;
layout(location = 0) in float pairs[][2];
layout(location = 0) out float own[];
layout(location = 1) out float next[];
layout(location = 2) patch out float total;

void main() {
    own[gl_InvocationID] = pairs[gl_InvocationID][gl_InvocationID % 2];
    barrier();
    next[gl_InvocationID] = own[(gl_InvocationID + 1) % 4] + (gl_InvocationID % 2 == 0 ? -4 : 4);
    total = own[3] - 3;
    gl_TessLevelInner[1] = 2;
}
