#version 450

layout(location = 0) in vec2 corner;
layout(location = 0) out vec2 uv;

void main() {
    uv = corner;
}
