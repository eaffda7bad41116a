#version 450

const int STEPS = 96;

layout(binding = 0) uniform sampler3D voxels;
layout(binding = 1) uniform sampler1D palette;

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

void main() {
    const mat3 TURN = mat3(0.8, 0.0, 0.6, 0.168, 0.96, -0.224, -0.576, 0.28, 0.768);
    vec3 at = 0.5 + TURN * vec3(uv - 0.5, -0.5), step = TURN * vec3((uv - 0.5) * 0.2, 1.0) / STEPS;
    vec4 sum = vec4(0.0);
    for (int i = 0; i < STEPS && sum.a < 0.97; i++) {
        vec4 here = textureLod(palette, textureLod(voxels, at, 0.0).r, 0.0);
        sum += (1.0 - sum.a) * here.a * vec4(here.rgb, 1.0);
        at += step;
    }
    color = vec4(sum.rgb, 1.0);
}
