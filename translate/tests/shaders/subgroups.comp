#version 450
// Subgroup operations on 16 lanes, a third of them inactive.
//! expect 0 85 0 85 85 0 85 85 0 85 85 0 85 85 0 85 85 0 0 2 5 0 10 16 0 24 33 0 44 56 0 70 85 0*3 2 0 3 5 0 6 8 0 9
//! expect 0 11 0 12 14 5 0 5 5 0 11 11 0 28 28 0 28 41 0 41 41 20805 0 20805 20805 0 20805 20805 0 20805 20805 0
//! expect 0 20805 20805 0 20805 20805 0 0 1 2 0 2 2 0 3 4 0 4 4 0 5 6 1 0*15 1 0 1 1 0 1 1 0 1 1 0 1 1 0 1 1 100 0
//! expect 0 100 100 0 100 100 0 100 100 0 100 100 0 100 100 203 0 1 100 0 706 405 0 1011 1110 0 908 1415 0 1213 1312
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_clustered : require
#extension GL_KHR_shader_subgroup_quad : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_vote : require
layout(local_size_x = 16) in;
layout(binding = 0) buffer Results { uint results[]; };

void main() {
    uint i = gl_LocalInvocationIndex;
    uint shuffled = subgroupShuffleXor(i, 3) + 100 * subgroupQuadSwapVertical(i);
    if (i % 3 == 1) return;
    uvec4 even = subgroupBallot(i % 2 == 0);
    uint votes = uint(subgroupAny(i == 5)) + 2 * uint(subgroupAll(i < 12)) + 4 * uint(subgroupXor(i > 4));
    uint found[] = uint[](
        subgroupAdd(i), subgroupInclusiveAdd(i), subgroupExclusiveMax(i), subgroupClusteredAdd(i, 4),
        even.x, subgroupBallotExclusiveBitCount(even), subgroupBroadcastFirst(i) * 2 + uint(subgroupElect()),
        votes, uint(subgroupMin(float(i) + 100)), shuffled);
    for (uint k = 0; k < found.length(); k++) results[k * 16 + i] = found[k];
}
