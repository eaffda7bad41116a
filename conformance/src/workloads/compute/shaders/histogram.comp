#version 450

const uint BINS = 256, WORDS = 8;
layout(local_size_x = BINS) in;

layout(binding = 0) readonly buffer Bytes { uint words[]; };
layout(binding = 1) buffer Bins { uint bins[BINS]; };

shared uint counts[BINS];

void main() {
    uint local = gl_LocalInvocationIndex;
    counts[local] = 0;
    barrier();
    for (uint i = 0; i < WORDS; i++) {
        uint word = words[(gl_WorkGroupID.x * WORDS + i) * BINS + local];
        for (uint shift = 0; shift < 32; shift += 8) {
            atomicAdd(counts[word >> shift & 0xff], 1);
        }
    }
    barrier();
    atomicAdd(bins[local], counts[local]);
}
