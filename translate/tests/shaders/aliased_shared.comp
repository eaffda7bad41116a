#version 450
// Blocks of shared memory overlay each other, each with its own layout.
//! expect 0 0x03020100 0x07060504 0x0b0a0908 0x0f0e0d0c
//! uses shared_size: 20
#extension GL_EXT_shared_memory_block : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 16) in;
layout(binding = 0) buffer Results { uint results[]; };
shared Bytes { layout(offset = 4) uint8_t bytes[16]; };
shared Words { uint words[5]; };

void main() {
    uint i = gl_LocalInvocationIndex;
    bytes[i] = uint8_t(i);
    barrier();
    if (i < 4) results[i] = words[i + 1];
}
