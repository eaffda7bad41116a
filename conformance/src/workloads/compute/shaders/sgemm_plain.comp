#version 450

const uint TILE = 16;
layout(local_size_x = TILE, local_size_y = TILE) in;

layout(binding = 0) readonly buffer A { float a[]; };
layout(binding = 1) readonly buffer B { float b[]; };
layout(binding = 2) writeonly buffer C { float c[]; };
// Row-major: A is M by K and B is K by N, each a multiple of TILE.
layout(push_constant) uniform Parameters { uint M, N, K; };

shared float tileA[TILE][TILE];
shared float tileB[TILE][TILE];

void main() {
    uint x = gl_LocalInvocationID.x, y = gl_LocalInvocationID.y;
    uint column = gl_GlobalInvocationID.x, row = gl_GlobalInvocationID.y;
    float sum = 0.0;
    for (uint start = 0; start < K; start += TILE) {
        tileA[y][x] = a[row * K + start + x];
        tileB[y][x] = b[(start + y) * N + column];
        barrier();
        for (uint k = 0; k < TILE; k++) {
            sum += tileA[y][k] * tileB[k][x];
        }
        barrier();
    }
    c[row * N + column] = sum;
}
