#version 450
// Indices that lead 6 GiB from a device address and back to the buffer: uniform, affine, in rows and varying.
//! push 0x18000000 4
//! address 1
//! buffer 1 0..64
//! expect 0 4*16 0 4 8 12 16 20 24 28 32 36 40 44 48 52 56 60 1 5 9 13 17 21 25 29 33 37 41 45 49 53 57 61
//! expect 0 2 6 18 38 2 38 18 6 2 6 18 38 2 38 18 6
//! expect 1 0 1 2 103 4 5 6 107
#extension GL_EXT_buffer_reference2 : require
#extension GL_ARB_gpu_shader_int64 : require
layout(local_size_x = 4, local_size_y = 4) in;
layout(binding = 0) buffer Results { uint results[4][16]; };
layout(buffer_reference) buffer Cells { uvec4 cells[]; };
layout(push_constant) uniform Push { int far, pitch; uint64_t first; };

void main() {
    int i = int(gl_LocalInvocationIndex);
    ivec2 at = ivec2(gl_LocalInvocationID);
    Cells below = Cells(first - (6ul << 30)), above = Cells(first + (6ul << 30));
    results[0][i] = below.cells[far + 1].x;
    results[1][i] = above.cells[i - far].x;
    results[2][i] = below.cells[far + at.y * pitch + at.x].y;
    results[3][i] = below.cells[far + (i * i & 15)].z;
    if (i > 0) above.cells[i - 1 - far].w += 99;
    atomicAdd(below.cells[far + i].w, 1);
}
