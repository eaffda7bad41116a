#version 450

layout(binding = 0) uniform sampler2D map;

layout(location = 0) in vec2 uv;
layout(location = 1) in vec3 normal;
layout(location = 0) out vec4 color;

void main() {
    float light = 0.3 + 0.7 * max(dot(normalize(normal), vec3(0.48, 0.64, 0.6)), 0.0);
    color = vec4(texture(map, uv).rgb * light, 1.0);
}
