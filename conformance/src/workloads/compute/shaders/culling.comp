#version 450

layout(local_size_x = 128) in;

layout(binding = 0) readonly buffer Spheres { vec4 spheres[]; };
layout(binding = 1) buffer List { uint count; uint visible[]; };
layout(push_constant) uniform Frustum { vec4 planes[6]; };

void main() {
    vec4 sphere = spheres[gl_GlobalInvocationID.x];
    for (int i = 0; i < 6; i++) {
        if (dot(planes[i], vec4(sphere.xyz, 1.0)) <= -sphere.w) {
            return;
        }
    }
    visible[atomicAdd(count, 1)] = gl_GlobalInvocationID.x;
}
