#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_16bit_storage : require
#extension GL_EXT_shader_8bit_storage : require

// C = A × Bᵀ. Elements are STORED four at a time, widened to WIDE, and summed as SUM.

layout(local_size_x = 8, local_size_y = 8) in;

const uint TILE = 32, DEPTH = 8;

layout(binding = 0) readonly buffer A { STORED a[]; };
layout(binding = 1) readonly buffer B { STORED b[]; };
layout(binding = 2) writeonly buffer C { float c[]; };
layout(push_constant) uniform Parameters { uint order; };

shared STORED tileA[TILE][DEPTH + 1], tileB[TILE][DEPTH + 1];

void main() {
    uvec2 local = gl_LocalInvocationID.xy, corner = gl_WorkGroupID.xy * TILE;
    uint pitch = order / 4;
    SUM sums[4][4];
    for (uint i = 0; i < 16; i++) {
        sums[i / 4][i % 4] = SUM(0);
    }
    for (uint start = 0; start < pitch; start += DEPTH) {
        for (uint row = local.y; row < TILE; row += 8) {
            tileA[row][local.x] = a[(corner.y + row) * pitch + start + local.x];
            tileB[row][local.x] = b[(corner.x + row) * pitch + start + local.x];
        }
        barrier();
        for (uint k = 0; k < DEPTH; k++) {
            WIDE columns[4];
            for (uint j = 0; j < 4; j++) {
                columns[j] = WIDE(tileB[local.x + 8 * j][k]);
            }
            for (uint i = 0; i < 4; i++) {
                WIDE row = WIDE(tileA[local.y + 8 * i][k]);
                for (uint j = 0; j < 4; j++) {
                    WIDE terms = row * columns[j];
                    sums[i][j] += terms.x + terms.y + terms.z + terms.w;
                }
            }
        }
        barrier();
    }
    for (uint i = 0; i < 4; i++) {
        for (uint j = 0; j < 4; j++) {
            c[(corner.y + local.y + 8 * i) * order + corner.x + local.x + 8 * j] = float(sums[i][j]);
        }
    }
}
