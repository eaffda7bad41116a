#version 450

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

void main() {
    color = vec4(smoothstep(0.0, 1.0, uv), 0.2, 1.0);
}
