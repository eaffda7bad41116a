#version 450

const uint BLOCK = 256;
layout(local_size_x = BLOCK) in;

layout(binding = 0) readonly buffer Values { float values[]; };
layout(binding = 1) writeonly buffer Sums { float sums[]; };

shared float partial[BLOCK];

void main() {
    uint local = gl_LocalInvocationIndex;
    float sum = values[gl_GlobalInvocationID.x];
    for (uint step = 1; step < BLOCK; step *= 2) {
        partial[local] = sum;
        barrier();
        if (local >= step) {
            sum += partial[local - step];
        }
        barrier();
    }
    sums[gl_GlobalInvocationID.x] = sum;
}
