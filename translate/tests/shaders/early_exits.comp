#version 450
// Returns, breaks and continues from nested loops in a called function, and a return from the shader.
//! expect 0 1 704 1103 0 605 1 1303 904 705 1 0 1 805 1104 1703 706 607 0 1903 1304 806 1 707 1 0 906 2303 1 807 708
//! expect 0 1 0
layout(local_size_x = 32) in;
layout(binding = 0) buffer Results { uint results[]; };

uint factors(uint n) {
    for (uint a = 2; a < n; a++) {
        if (a % 5 == 0) continue;
        for (uint b = 2; b <= a; b++) {
            if (a * b > n) break;
            if (a * b == n) return a * 100 + b;
        }
    }
    return 0;
}

void main() {
    uint i = gl_LocalInvocationIndex;
    if (i % 7 == 3) return;
    results[i] = factors(i + 20) + 1;
}
