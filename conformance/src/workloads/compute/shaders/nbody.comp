#version 450

const uint GROUP = 128;
layout(local_size_x = GROUP) in;

// A position and a mass.
layout(binding = 0) readonly buffer Bodies { vec4 bodies[]; };
layout(binding = 1) writeonly buffer Pulls { vec4 pulls[]; };
layout(push_constant) uniform Parameters { uint count; float softening; };

shared vec4 tile[GROUP];

void main() {
    vec3 position = bodies[gl_GlobalInvocationID.x].xyz, pull = vec3(0.0);
    for (uint start = 0; start < count; start += GROUP) {
        tile[gl_LocalInvocationIndex] = bodies[start + gl_LocalInvocationIndex];
        barrier();
        for (uint i = 0; i < GROUP; i++) {
            vec3 offset = tile[i].xyz - position;
            float inverse = inversesqrt(dot(offset, offset) + softening);
            pull += offset * (tile[i].w * inverse * inverse * inverse);
        }
        barrier();
    }
    pulls[gl_GlobalInvocationID.x] = vec4(pull, 0.0);
}
