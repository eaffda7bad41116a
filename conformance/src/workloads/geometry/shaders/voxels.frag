#version 450

layout(binding = 0) uniform sampler2D atlas;

layout(location = 0) in vec2 uv;
layout(location = 1) in float depth;
layout(location = 2) flat in float light;
layout(location = 0) out vec4 color;

void main() {
    color = vec4(mix(vec3(0.6, 0.7, 0.8), texture(atlas, uv).rgb * light, exp(-0.015 * depth)), 1.0);
}
