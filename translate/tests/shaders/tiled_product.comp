#version 450
// An 8x16 matrix times a 16x8 one, in tiles of shared memory.
//! push 16
//! buffer 1 f32 0..128
//! buffer 2 f32 -64..64
//! expect 0 f32 2240 2360 2480 2600 2720 2840 2960 3080 1216 1592 1968 2344 2720 3096 3472 3848 192 824 1456 2088
//! expect 0 f32 2720 3352 3984 4616 -832 56 944 1832 2720 3608 4496 5384 -1856 -712 432 1576 2720 3864 5008 6152
//! expect 0 f32 -2880 -1480 -80 1320 2720 4120 5520 6920 -3904 -2248 -592 1064 2720 4376 6032 7688 -4928 -3016 -1104
//! expect 0 f32 808 2720 4632 6544 8456
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) writeonly buffer Product { float product[]; };
layout(binding = 1) readonly buffer Left { float left[]; };
layout(binding = 2) readonly buffer Right { float right[]; };
layout(push_constant) uniform Push { uint inner; };
shared float left_tile[8][8], right_tile[8][8];

void main() {
    uint x = gl_LocalInvocationID.x, y = gl_LocalInvocationID.y;
    float sum = 0;
    for (uint start = 0; start < inner; start += 8) {
        left_tile[y][x] = left[y * inner + start + x];
        right_tile[y][x] = right[(start + y) * 8 + x];
        barrier();
        for (uint k = 0; k < 8; k++) sum += left_tile[y][k] * right_tile[k][x];
        barrier();
    }
    product[y * 8 + x] = sum;
}
