#version 450
// Specialisation constants size the workgroup and an array, and feed constant expressions.
//! spec 0 3
//! spec 1 5
//! spec 2 0x100
//! spec 4 f32 2.5
//! expect 0 11 25 49 0
layout(local_size_x_id = 0) in;
layout(binding = 0) buffer Results { uint results[]; };
layout(constant_id = 1) const int LENGTH = 1;
layout(constant_id = 2) const bool ENABLED = false;
layout(constant_id = 3) const int DEFAULTED = 44;
layout(constant_id = 4) const float SCALE = 0;
const ivec3 SWIZZLED = ivec3(LENGTH, DEFAULTED, 0).zyx;

void main() {
    int array[2 * LENGTH + 1];
    uvec3 found = uvec3(array.length(), ENABLED ? SCALE * 10 : 0, SWIZZLED.y + SWIZZLED.z);
    results[gl_LocalInvocationIndex] = found[gl_LocalInvocationIndex];
}
