#version 450

layout(binding = 1) uniform sampler2D skin;

layout(location = 0) in vec3 worldNormal;
layout(location = 1) in vec2 uv;
layout(location = 0) out vec4 color;

void main() {
    float light = 0.3 + 0.7 * max(dot(normalize(worldNormal), vec3(0.48, 0.6, 0.64)), 0.0);
    color = vec4(texture(skin, uv).rgb * light, 1.0);
}
