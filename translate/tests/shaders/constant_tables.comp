#version 450
// Constant arrays indexed in a loop, one of them longer than a vector.
//! expect 0 12002 4018 6059 12138 14041 16112 2211 4348 16097 12216 14395 6596 2157 14175 16023 12072 4023 6078 12159
//! expect 0 14272 16073 2186 4319 16508 12137 14308 6342 2026 14011 16042 12109 4202
layout(local_size_x = 32) in;
layout(binding = 0) buffer Results { uint results[]; };

const uint PRIMES[40] = uint[](
    2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53, 59, 61, 67, 71, 73, 79, 83, 89, 97,
    101, 103, 107, 109, 113, 127, 131, 137, 139, 149, 151, 157, 163, 167, 173);
const vec2 PAIRS[3] = vec2[](vec2(1, 2), vec2(3, 4), vec2(5, 6));
const bool FLAGS[5] = bool[](true, false, false, true, true);

void main() {
    uint i = gl_LocalInvocationIndex, sum = 0;
    for (uint k = 0; k <= i % 4; k++) sum += PRIMES[(i * 3 + k) % 40];
    results[i] = sum + uint(PAIRS[i % 3].y) * 1000 + (FLAGS[i % 5] ? 10000 : 0);
}
