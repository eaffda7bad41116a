#version 450
// The Collatz steps of 1 to 40: each lane leaves the loop at its own time, and the last subgroup is partial.
//! groups 2 1 1
//! expect 0 0 1 7 2 5 8 16 3 19 6 14 9 9 17 17 4 12 20 20 7 7 15 15 10 23 10 111 18*3 106 5 26 13 13 21*3 34 8
layout(local_size_x = 20) in;
layout(binding = 0) buffer Results { uint results[]; };

void main() {
    uint steps = 0;
    for (uint n = gl_GlobalInvocationID.x + 1; n != 1; steps++)
        n = n % 2 == 0 ? n / 2 : 3 * n + 1;
    results[gl_GlobalInvocationID.x] = steps;
}
