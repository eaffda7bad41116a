#version 450

layout(binding = 0) uniform sampler2D leaves;

layout(location = 0) in vec2 uv;
layout(location = 1) in float haze;
layout(location = 0) out vec4 color;

void main() {
    vec4 leaf = texture(leaves, uv);
    if (leaf.a < 0.5) {
        discard;
    }
    color = vec4(mix(leaf.rgb, vec3(0.4, 0.5, 0.5), haze), 1.0);
}
