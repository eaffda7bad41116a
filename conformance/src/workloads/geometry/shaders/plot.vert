#version 450

layout(push_constant) uniform Series { vec4 ink; };

layout(location = 0) in vec2 position;
layout(location = 0) out vec4 tint;

void main() {
    tint = vec4(ink.rgb * (0.8 + 0.2 * position.x), ink.a);
    gl_PointSize = 4.0;
    gl_Position = vec4(position, 0.0, 1.0);
}
