#version 450
// Contiguous, strided, reversed and scattered accesses across both ends of a buffer: zeros in, nothing out.
//! buffer 1 100..137
//! expect 0 125..137 0*9 100..111 100 103 106 109 112 115 118 121 124 127 130 133 136 0*11 136 135 134 133 132 131
//! expect 0 130 129 100 101 104 109 116 125 136 0*25
//! expect 0 203 211 219 227 235 243 251 259 267 0*7
//! expect 2 1 0 2 0 3 0 4 0 5 0 6 0 7 0 8 0 9 0 10 0 11
//! expect 3 3..8
layout(local_size_x = 16) in;
layout(binding = 0) buffer Results { uint results[]; };
layout(binding = 1) readonly buffer Words { uint words[]; };
layout(binding = 1) readonly buffer Vectors { uvec4 vectors[]; };
layout(binding = 2) buffer Strided { uint strided[]; };
layout(binding = 3) buffer Short { uint few[]; };

void main() {
    uint i = gl_LocalInvocationIndex;
    results[i] = words[i + 25];
    results[i + 16] = words[i - 5];
    results[i + 32] = words[3 * i];
    results[i + 48] = words[44 - i];
    results[i + 64] = words[i * i];
    results[i + 80] = words[words.length()];
    uvec4 vector = vectors[i];
    results[i + 96] = vector.x + vector.w;
    strided[2 * i] = i + 1;
    few[i - 3] = i;
    atomicAdd(few[i + 5], 1);
}
