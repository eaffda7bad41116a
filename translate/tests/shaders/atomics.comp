#version 450
// Each kind of atomic, on a buffer and on shared memory.
//! groups 2 1 1
//! buffer 0 0 0 -1 0 0 0 -1 5 0 0 0*4
//! expect 0 48 1128 3 47 16777215 48 4278190080 9 1 -20 12*4
layout(local_size_x = 24) in;
layout(binding = 0) buffer Results {
    uint count, sum, least, most, any_bits, odd_bits, all_bits, swapped, winners;
    int lowest;
    uint histogram[4];
};
shared uint bins[4];

void main() {
    uint i = gl_GlobalInvocationID.x, local = gl_LocalInvocationIndex;
    if (local < 4) bins[local] = 0;
    barrier();
    atomicAdd(sum, atomicAdd(count, 1));
    atomicMin(least, i + 3);
    atomicMax(most, i);
    atomicOr(any_bits, 1 << local);
    atomicXor(odd_bits, i + 1);
    atomicAnd(all_bits, ~(1 << local));
    if (atomicCompSwap(swapped, 5, 9) == 5) atomicAdd(winners, 1);
    atomicMin(lowest, int(i) - 20);
    atomicAdd(bins[i % 4], 1);
    barrier();
    if (local < 4) atomicAdd(histogram[local], atomicExchange(bins[local], 0));
}
