#version 450
// Halves are stored without half arithmetic, and every finite one survives.
//! buffer 0 f16 0 -1.5 65504 0x0001 0x0400 0x3555 1024 0x8010
//! expect 0 f16 0x0001 65504 -1.5 0 0x8010 1024 0x3555 0x0400
//! expect 1 f32 0 -1.5 65504 5.9604645e-08 6.1035156e-05 0.33325195 1024 -9.5367432e-07
#extension GL_EXT_shader_16bit_storage : require
layout(local_size_x = 2) in;
layout(binding = 0) buffer Halves { f16vec4 halves[]; };
layout(binding = 1) buffer Floats { vec4 floats[]; };

void main() {
    uint i = gl_LocalInvocationIndex;
    floats[i] = vec4(halves[i]);
    halves[i] = f16vec4(floats[i].wzyx);
}
