#version 450
// Float atomics on buffers and shared memory. A minimum passes over a NaN.
//! groups 3 1 1
//! buffer 0 f64 0.5
//! buffer 0 f32 0 NaN -100
//! buffer 0 f16 1
//! expect 0 f64 570.5
//! expect 0 f32 285 -4 95
//! expect 0 f16 61
#extension GL_EXT_shader_atomic_float : require
#extension GL_EXT_shader_atomic_float2 : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 20) in;
layout(binding = 0) buffer Totals { double wide; float sum, low, high; float16_t count; };
shared float own;

void main() {
    float x = float(gl_LocalInvocationIndex);
    if (x == 0.0) own = 0.0;
    barrier();
    atomicAdd(wide, double(x));
    atomicAdd(sum, x * 0.5);
    atomicMin(low, x - 4.0);
    atomicAdd(count, 1.0hf);
    atomicAdd(own, x * 0.5);
    barrier();
    atomicMax(high, own);
}
