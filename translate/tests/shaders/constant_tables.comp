#version 450
// Constant arrays indexed in a loop, in one vector, in several and in memory.
//! expect 0 12002 104018 406059 912138 1614041 2516112 3602211 4904348 6416097 8112216 10014395 12106596 14402157
//! expect 0 16914352 19616581 22512860 25604227 28906480 32412789 36115112 16283 102624 405015 917428 1612367 2514772
//! expect 0 3606812 4902026 6414011 8116042 10012109 12104202
layout(local_size_x = 32) in;
layout(binding = 0) buffer Results { uint results[]; };

const uint PRIMES[80] = uint[](
    2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53, 59, 61, 67, 71, 73, 79, 83, 89, 97,
    101, 103, 107, 109, 113, 127, 131, 137, 139, 149, 151, 157, 163, 167, 173, 179, 181, 191, 193,
    197, 199, 211, 223, 227, 229, 233, 239, 241, 251, 257, 263, 269, 271, 277, 281, 283, 293, 307,
    311, 313, 317, 331, 337, 347, 349, 353, 359, 367, 373, 379, 383, 389, 397, 401, 409);
const uint SQUARES[20] = uint[](0, 1, 4, 9, 16, 25, 36, 49, 64, 81, 100, 121, 144, 169, 196, 225, 256, 289, 324, 361);
const vec2 PAIRS[3] = vec2[](vec2(1, 2), vec2(3, 4), vec2(5, 6));
const bool FLAGS[5] = bool[](true, false, false, true, true);

void main() {
    uint i = gl_LocalInvocationIndex, sum = 0;
    for (uint k = 0; k <= i % 4; k++) sum += PRIMES[(i * 3 + k) % 80];
    results[i] = sum + uint(PAIRS[i % 3].y) * 1000 + (FLAGS[i % 5] ? 10000 : 0) + SQUARES[i % 20] * 100000;
}
