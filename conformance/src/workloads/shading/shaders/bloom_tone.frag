#version 450

layout(binding = 0) uniform sampler2D scene;
layout(binding = 1) uniform sampler2D bloom;

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

void main() {
    vec3 light = mix(texture(scene, uv).rgb, texture(bloom, uv).rgb, 0.2);
    // Narkowicz's fit to the ACES curve.
    color = vec4(light * (2.51 * light + 0.03) / (light * (2.43 * light + 0.59) + 0.14), 1.0);
}
