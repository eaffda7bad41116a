#version 450
// The ballots and votes that have no scope, and the clock.
//! expect 0 0x2492 1 6 1 0 1 1
#extension GL_ARB_shader_ballot : require
#extension GL_ARB_shader_group_vote : require
#extension GL_ARB_shader_clock : require
#extension GL_ARB_gpu_shader_int64 : require
layout(local_size_x = 16) in;
layout(binding = 0) buffer Results { uint results[]; };

void main() {
    uint i = gl_SubGroupInvocationARB;
    uint64_t start = clockARB();
    if (i % 3 != 1) return;
    results[0] = uint(ballotARB(true));
    results[1] = readFirstInvocationARB(i);
    results[2] = readInvocationARB(i + 2, 4);
    results[3] = uint(anyInvocationARB(i == 7));
    results[4] = uint(allInvocationsARB(i > 1));
    results[5] = uint(allInvocationsEqualARB(i > 0));
    results[6] = uint(clockARB() > start);
}
