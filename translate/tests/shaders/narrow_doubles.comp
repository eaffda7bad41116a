#version 450
// A double is rounded to a half once: what lies just beside a tie does not become one.
//! buffer 0 f64 1.00048828125 1.000488281251 1.001464843749 -1.000488281251 1e300 2.98023224e-8 NaN 0
//! expect 1 f16 0x3c00 0x3c01 0x3c01 0xbc01 0x7c00 0x0001 NaN 0
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 8) in;
layout(binding = 0) buffer Doubles { double doubles[]; };
layout(binding = 1) buffer Halves { float16_t halves[]; };

void main() {
    halves[gl_LocalInvocationIndex] = float16_t(doubles[gl_LocalInvocationIndex]);
}
