#version 450

layout(local_size_x = 32, local_size_y = 8) in;

layout(binding = 0) readonly buffer Matrix { float matrix[]; };
layout(binding = 1) writeonly buffer Transposed { float transposed[]; };
layout(push_constant) uniform Shape { uint side; };

shared float tile[32][33];

void main() {
    uvec2 at = gl_LocalInvocationID.xy, corner = gl_WorkGroupID.xy * 32;
    for (uint row = 0; row < 32; row += 8) {
        tile[at.y + row][at.x] = matrix[(corner.y + at.y + row) * side + corner.x + at.x];
    }
    barrier();
    for (uint row = 0; row < 32; row += 8) {
        transposed[(corner.x + at.y + row) * side + corner.y + at.x] = tile[at.x][at.y + row];
    }
}
