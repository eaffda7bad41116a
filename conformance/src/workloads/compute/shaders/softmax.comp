#version 450

layout(local_size_x = 128) in;

layout(binding = 0) readonly buffer Scores { float scores[]; };
layout(binding = 1) writeonly buffer Weights { float weights[]; };
layout(push_constant) uniform Shape { uint columns; };

shared float partial[gl_WorkGroupSize.x];

float reduce(float own, bool adds) {
    uint at = gl_LocalInvocationID.x;
    barrier();
    partial[at] = own;
    for (uint reach = gl_WorkGroupSize.x / 2; reach > 0; reach /= 2) {
        barrier();
        if (at < reach) {
            partial[at] = adds ? partial[at] + partial[at + reach] : max(partial[at], partial[at + reach]);
        }
    }
    barrier();
    return partial[0];
}

void main() {
    uint first = gl_WorkGroupID.x * columns + gl_LocalInvocationID.x, end = (gl_WorkGroupID.x + 1) * columns;
    float most = -1e30, sum = 0.0;
    for (uint at = first; at < end; at += gl_WorkGroupSize.x) most = max(most, scores[at]);
    most = reduce(most, false);
    for (uint at = first; at < end; at += gl_WorkGroupSize.x) sum += exp(scores[at] - most);
    sum = reduce(sum, true);
    for (uint at = first; at < end; at += gl_WorkGroupSize.x) weights[at] = exp(scores[at] - most) / sum;
}
