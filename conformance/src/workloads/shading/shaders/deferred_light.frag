#version 450

const int LIGHTS = 16;

struct Light { vec3 position; float range; vec3 color; };

layout(binding = 0, input_attachment_index = 0) uniform subpassInput albedoMetalness;
layout(binding = 1, input_attachment_index = 1) uniform subpassInput normalRoughness;
layout(binding = 2, input_attachment_index = 2) uniform subpassInput depthBuffer;
layout(binding = 3) uniform Scene { mat4 inverseCamera; vec3 eye; Light lights[LIGHTS]; };

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

void main() {
    float depth = subpassLoad(depthBuffer).r;
    if (depth == 1.0) {
        color = vec4(0.05, 0.07, 0.15, 1.0);
        return;
    }
    vec4 albedo = subpassLoad(albedoMetalness), normal = subpassLoad(normalRoughness);
    vec4 world = inverseCamera * vec4(uv * 2.0 - 1.0, depth, 1.0);
    vec3 position = world.xyz / world.w, toEye = normalize(eye - position);
    vec3 mirror = mix(vec3(0.04), albedo.rgb, albedo.a);
    float shininess = 2.0 / (normal.a * normal.a * normal.a);

    vec3 radiance = 0.03 * albedo.rgb;
    for (int i = 0; i < LIGHTS; i++) {
        vec3 toLight = lights[i].position - position;
        float away = length(toLight);
        if (away < lights[i].range) {
            toLight /= away;
            float fade = 1.0 - away / lights[i].range;
            float highlight = pow(max(dot(normal.xyz, normalize(toLight + toEye)), 0.0), shininess);
            vec3 surface = albedo.rgb * (1.0 - 0.8 * albedo.a) + mirror * highlight * (shininess + 8.0) / 8.0;
            radiance += surface * lights[i].color * max(dot(normal.xyz, toLight), 0.0) * fade / (1.0 + away * away);
        }
    }
    color = vec4(radiance, 1.0);
}
