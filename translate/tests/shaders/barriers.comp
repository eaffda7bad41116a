#version 450
// A prefix sum through shared memory, with barriers in a loop and a private array that lives across them.
//! groups 2 1 1
//! push 40
//! buffer 0 0..80
//! expect 0 0 1001 2003 3006 4010 5015 21 1028 2036 3045 4055 5066 78 1091 2105 3120 4136 5153 171 1190 2210 3231
//! expect 0 4253 5276 300 1325 2351 3378 4406 5435 465 1496 2528 3561 4595 5630 666 1703 2741 3780 40 1081 2123 3166
//! expect 0 4210 5255 301 1348 2396 3445 4495 5546 598 1651 2705 3760 4816 5873 931 1990 3050 4111 5173 6236 1300
//! expect 0 2365 3431 4498 5566 6635 1705 2776 3848 4921 5995 7070 2146 3223 4301 5380
layout(local_size_x = 40) in;
layout(binding = 0) buffer Results { uint results[]; };
layout(push_constant) uniform Push { uint count; };
shared uint sums[40];

void main() {
    uint i = gl_LocalInvocationIndex;
    uint kept[6];
    kept[i % 6] = 1000 * (i % 6);
    sums[i] = results[gl_GlobalInvocationID.x];
    for (uint step = 1; step < count; step *= 2) {
        barrier();
        bool adds = i >= step;
        uint before = 0;
        if (adds) before = sums[i - step];
        barrier();
        if (adds) sums[i] += before;
    }
    results[gl_GlobalInvocationID.x] = sums[i] + kept[(i + count + 2) % 6];
}
