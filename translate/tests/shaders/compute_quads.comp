#version 450
// Each four lanes are a square of the workgroup, so derivatives run along its axes.
//! expect 0 f32 103 103 107 107 111 111 103 103 107 107 111 111 503 503 507 507 511 511 503 503 507 507 511 511
#extension GL_NV_compute_shader_derivatives : require
layout(local_size_x = 6, local_size_y = 4) in;
layout(derivative_group_quadsNV) in;
layout(binding = 0) buffer Results { float results[]; };

void main() {
    vec2 at = vec2(gl_LocalInvocationID);
    results[gl_LocalInvocationIndex] = dFdx(at.x * at.x + 2.0 * at.x) + 100.0 * dFdy(at.y * at.y);
}
