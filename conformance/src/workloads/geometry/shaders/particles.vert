#version 450

layout(push_constant) uniform Screen { vec2 pixel; };

layout(location = 0) in vec4 sprite;
layout(location = 0) out vec2 uv;
layout(location = 1) out vec4 tint;

void main() {
    uv = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1);
    tint = mix(vec4(1.0, 0.8, 0.3, 0.25), vec4(0.8, 0.2, 0.1, 0.1), sprite.w);
    gl_Position = vec4(sprite.xy + (uv - 0.5) * sprite.z * pixel, 0.0, 1.0);
}
