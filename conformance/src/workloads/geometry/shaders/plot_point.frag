#version 450

layout(location = 0) in vec4 tint;
layout(location = 0) out vec4 color;

void main() {
    color = vec4(tint.rgb, tint.a * (1.0 - smoothstep(0.3, 0.5, length(gl_PointCoord - 0.5))));
}
