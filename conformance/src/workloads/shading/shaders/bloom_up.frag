#version 450

layout(binding = 0) uniform sampler2D smaller;

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

void main() {
    vec2 texel = 1.0 / vec2(textureSize(smaller, 0));
    vec3 sum = vec3(0.0);
    for (int y = -1; y <= 1; y++) {
        for (int x = -1; x <= 1; x++) {
            sum += (2 - abs(x)) * (2 - abs(y)) * texture(smaller, uv + vec2(x, y) * texel).rgb;
        }
    }
    color = vec4(sum / 16.0, 0.7);
}
