#version 450

// A workgroup makes TILE x TILE results, DEPTH terms at a time; an invocation makes BLOCK x BLOCK of them.
const uint SIDE = 16, BLOCK = 4, TILE = SIDE * BLOCK, DEPTH = 16;
layout(local_size_x = SIDE, local_size_y = SIDE) in;

layout(binding = 0) readonly buffer A { float a[]; };
layout(binding = 1) readonly buffer B { float b[]; };
layout(binding = 2) writeonly buffer C { float c[]; };
// Row-major: A is M by K and B is K by N, each a multiple of TILE.
layout(push_constant) uniform Parameters { uint M, N, K; };

shared float tileA[TILE][DEPTH];
shared float tileB[DEPTH][TILE];

void main() {
    uint x = gl_LocalInvocationID.x, y = gl_LocalInvocationID.y;
    uint left = gl_WorkGroupID.x * TILE, top = gl_WorkGroupID.y * TILE;
    float sums[BLOCK][BLOCK];
    for (uint i = 0; i < BLOCK; i++) {
        for (uint j = 0; j < BLOCK; j++) {
            sums[i][j] = 0.0;
        }
    }

    for (uint start = 0; start < K; start += DEPTH) {
        for (uint i = 0; i < BLOCK; i++) {
            tileA[y + i * SIDE][x] = a[(top + y + i * SIDE) * K + start + x];
            tileB[y][x + i * SIDE] = b[(start + y) * N + left + x + i * SIDE];
        }
        barrier();
        for (uint k = 0; k < DEPTH; k++) {
            float fromB[BLOCK];
            for (uint j = 0; j < BLOCK; j++) {
                fromB[j] = tileB[k][x + j * SIDE];
            }
            for (uint i = 0; i < BLOCK; i++) {
                float fromA = tileA[y + i * SIDE][k];
                for (uint j = 0; j < BLOCK; j++) {
                    sums[i][j] += fromA * fromB[j];
                }
            }
        }
        barrier();
    }

    for (uint i = 0; i < BLOCK; i++) {
        for (uint j = 0; j < BLOCK; j++) {
            c[(top + y + i * SIDE) * N + left + x + j * SIDE] = sums[i][j];
        }
    }
}
