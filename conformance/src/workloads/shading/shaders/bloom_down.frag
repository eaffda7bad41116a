#version 450

layout(binding = 0) uniform sampler2D larger;

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

void main() {
    vec2 texel = 1.0 / vec2(textureSize(larger, 0));
    vec3 sum = 4.0 * texture(larger, uv).rgb;
    sum += texture(larger, uv - texel).rgb + texture(larger, uv + vec2(texel.x, -texel.y)).rgb;
    sum += texture(larger, uv + texel).rgb + texture(larger, uv - vec2(texel.x, -texel.y)).rgb;
    color = vec4(sum / 8.0, 1.0);
}
