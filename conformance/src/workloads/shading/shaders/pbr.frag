#version 450

const float PI = 3.14159265;
const int LIGHTS = 3;

struct Light { vec3 position; vec3 color; };
struct Surface { vec3 normal; vec3 albedo; float roughness; float metalness; };

layout(binding = 0) uniform Scene { mat4 camera; mat4 sunCamera; vec3 eye; vec3 sun; Light lights[LIGHTS]; };
layout(binding = 1) uniform sampler2DShadow shadowMap;
layout(binding = 2) uniform sampler2D albedoMap;
layout(binding = 3) uniform sampler2D normalMap;
layout(binding = 4) uniform sampler2D occlusionRoughnessMetalnessMap;

layout(location = 0) in vec3 worldPosition;
layout(location = 1) in vec3 worldNormal;
layout(location = 2) in vec3 worldTangent;
layout(location = 3) in vec2 uv;
layout(location = 4) in vec4 shadowPosition;
layout(location = 0) out vec4 color;

// Cook-Torrance: the GGX distribution, Smith's geometry term and Schlick's Fresnel term.
vec3 reflected(Surface surface, vec3 toEye, vec3 toLight) {
    vec3 halfway = normalize(toEye + toLight);
    float nl = max(dot(surface.normal, toLight), 0.0);
    float nv = max(dot(surface.normal, toEye), 1e-3);
    float nh = max(dot(surface.normal, halfway), 0.0);

    float alpha = surface.roughness * surface.roughness;
    float spread = nh * nh * (alpha * alpha - 1.0) + 1.0;
    float distribution = alpha * alpha / (PI * spread * spread);
    float k = (surface.roughness + 1.0) * (surface.roughness + 1.0) / 8.0;
    float geometry = nv / (nv * (1.0 - k) + k) * nl / (nl * (1.0 - k) + k);
    vec3 f0 = mix(vec3(0.04), surface.albedo, surface.metalness);
    vec3 fresnel = f0 + (1.0 - f0) * pow(clamp(1.0 - dot(halfway, toEye), 0.0, 1.0), 5.0);

    vec3 specular = distribution * geometry * fresnel / (4.0 * nv * nl + 1e-4);
    vec3 diffuse = (1.0 - fresnel) * (1.0 - surface.metalness) * surface.albedo / PI;
    return (diffuse + specular) * nl;
}

// Percentage-closer filtering over 3x3 bilinear comparisons.
float sunlight() {
    vec3 at = shadowPosition.xyz / shadowPosition.w;
    vec2 texel = 1.0 / vec2(textureSize(shadowMap, 0));
    float lit = 0.0;
    for (int y = -1; y <= 1; y++) {
        for (int x = -1; x <= 1; x++) {
            lit += texture(shadowMap, vec3(at.xy * 0.5 + 0.5 + vec2(x, y) * texel, at.z));
        }
    }
    return lit / 9.0;
}

void main() {
    vec3 normal = normalize(worldNormal);
    vec3 tangent = normalize(worldTangent);
    vec3 bump = texture(normalMap, uv).xyz * 2.0 - 1.0;
    vec3 parameters = texture(occlusionRoughnessMetalnessMap, uv).rgb;
    Surface surface = Surface(
        normalize(mat3(tangent, cross(normal, tangent), normal) * bump),
        texture(albedoMap, uv).rgb, parameters.g, parameters.b);

    vec3 toEye = normalize(eye - worldPosition);
    vec3 radiance = vec3(0.1, 0.12, 0.16) * surface.albedo * parameters.r;
    radiance += reflected(surface, toEye, sun) * vec3(5.0, 4.7, 4.2) * sunlight();
    for (int i = 0; i < LIGHTS; i++) {
        vec3 toLight = lights[i].position - worldPosition;
        radiance += reflected(surface, toEye, normalize(toLight)) * lights[i].color / dot(toLight, toLight);
    }
    color = vec4(radiance / (radiance + 1.0), 1.0);
}
