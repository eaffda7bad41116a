#version 450
// Workgroup memory with an initialiser starts as zeros, in a second workgroup too.
//! groups 2 1 1
//! expect 0 1*80
#extension GL_EXT_null_initializer : require
layout(local_size_x = 40) in;
layout(binding = 0) buffer Results { uint results[]; };
shared uint counts[90] = {};

void main() {
    results[gl_GlobalInvocationID.x] = ++counts[89 - 2 * gl_LocalInvocationIndex];
}
