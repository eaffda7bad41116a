#version 450

layout(local_size_x = 64) in;

layout(binding = 0) readonly buffer Seeds { vec4 seeds[]; };
// A place, a size in pixels and an age.
layout(binding = 1) writeonly buffer Sprites { vec4 sprites[]; };

void main() {
    vec4 seed = seeds[gl_GlobalInvocationID.x];
    float age = sqrt(seed.x), angle = 6.2832 * seed.y + 3.0 * age;
    sprites[gl_GlobalInvocationID.x] = vec4(age * vec2(cos(angle), sin(angle)), 4.0 + 11.0 * seed.z, age);
}
