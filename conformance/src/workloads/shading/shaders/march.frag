#version 450

const float FAR = 30.0;
const vec3 SKY = vec3(0.5, 0.65, 0.9);
const vec3 SUN = normalize(vec3(0.5, 0.7, -0.4));

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

// A floor with a grid of ringed spheres.
float field(vec3 at) {
    vec3 cell = vec3(mod(at.x, 3.0) - 1.5, at.y - 0.7, mod(at.z, 3.0) - 1.5);
    float sphere = length(cell) - 0.6;
    float ring = length(vec2(length(cell.xz) - 0.9, cell.y)) - 0.12;
    return min(at.y, min(sphere, ring));
}

float sunlight(vec3 at) {
    float light = 1.0, along = 0.05;
    for (int i = 0; i < 24 && along < 4.0 && light > 0.0; i++) {
        float gap = field(at + SUN * along);
        light = min(light, 8.0 * gap / along);
        along += clamp(gap, 0.03, 0.5);
    }
    return max(light, 0.0);
}

void main() {
    vec3 eye = vec3(0.3, 2.5, 0.0);
    vec3 ray = normalize(vec3((uv.x - 0.5) * 16.0 / 9.0, 0.15 - uv.y, 1.0));
    float along = 0.0;
    for (int i = 0; i < 96 && along < FAR; i++) {
        float gap = field(eye + ray * along);
        if (gap < 0.001 * along) {
            break;
        }
        along += gap;
    }

    vec3 shade = SKY;
    if (along < FAR) {
        vec3 at = eye + ray * along;
        vec2 step = vec2(0.002, 0.0);
        vec3 normal = normalize(vec3(field(at + step.xyy), field(at + step.yxy), field(at + step.yyx)) - field(at));
        vec3 lit = vec3(0.9, 0.7, 0.5) * (0.15 + max(dot(normal, SUN), 0.0) * sunlight(at));
        shade = mix(lit, SKY, smoothstep(5.0, FAR, along));
    }
    color = vec4(sqrt(shade), 1.0);
}
