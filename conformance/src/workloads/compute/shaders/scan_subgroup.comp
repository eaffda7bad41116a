#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require

layout(local_size_x = 256) in;

layout(binding = 0) readonly buffer Values { float values[]; };
layout(binding = 1) writeonly buffer Sums { float sums[]; };

// Enough for subgroups of four.
shared float totals[64];

void main() {
    float sum = subgroupInclusiveAdd(values[gl_GlobalInvocationID.x]);
    if (gl_SubgroupInvocationID == gl_SubgroupSize - 1) {
        totals[gl_SubgroupID] = sum;
    }
    barrier();
    float earlier = 0.0;
    for (uint i = gl_SubgroupInvocationID; i < gl_SubgroupID; i += gl_SubgroupSize) {
        earlier += totals[i];
    }
    sums[gl_GlobalInvocationID.x] = sum + subgroupAdd(earlier);
}
