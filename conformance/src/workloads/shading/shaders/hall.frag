#version 450

layout(binding = 0) uniform sampler2D base;
layout(binding = 1) uniform sampler2D detail;

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

void main() {
    color = vec4(texture(base, uv).rgb * texture(detail, uv * 3.0).rgb, 1.0);
}
