#version 450

layout(push_constant) uniform Scene { mat4 camera; };

// A place, and an angle about the vertical.
layout(location = 0) in vec4 card;
layout(location = 0) out vec2 uv;
layout(location = 1) out float haze;

void main() {
    uv = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1);
    vec3 across = vec3(cos(card.w), 0.0, sin(card.w)) * (uv.x - 0.5);
    gl_Position = camera * vec4(card.xyz + 1.6 * (across + vec3(0.0, uv.y, 0.0)), 1.0);
    haze = gl_Position.w / 50.0;
}
