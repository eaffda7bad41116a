#version 450

layout(binding = 0) uniform sampler2D luma;
layout(binding = 1) uniform sampler2D blue;
layout(binding = 2) uniform sampler2D red;

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

void main() {
    const mat3 BT709 = mat3(1.164, 1.164, 1.164, 0.0, -0.213, 2.112, 1.793, -0.533, 0.0);
    vec3 coded = vec3(texture(luma, uv).r, texture(blue, uv).r, texture(red, uv).r);
    color = vec4(BT709 * (coded - vec3(0.0625, 0.5, 0.5)), 1.0);
}
