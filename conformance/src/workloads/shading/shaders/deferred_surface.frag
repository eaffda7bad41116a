#version 450

layout(binding = 1) uniform sampler2D albedoMap;
layout(binding = 2) uniform sampler2D normalMap;
layout(binding = 3) uniform sampler2D occlusionRoughnessMetalnessMap;

layout(location = 1) in vec3 worldNormal;
layout(location = 2) in vec3 worldTangent;
layout(location = 3) in vec2 uv;
layout(location = 0) out vec4 albedoMetalness;
layout(location = 1) out vec4 normalRoughness;

void main() {
    vec3 normal = normalize(worldNormal), tangent = normalize(worldTangent);
    vec3 bump = texture(normalMap, uv).xyz * 2.0 - 1.0;
    vec3 parameters = texture(occlusionRoughnessMetalnessMap, uv).rgb;
    albedoMetalness = vec4(texture(albedoMap, uv).rgb, parameters.b);
    normalRoughness = vec4(normalize(mat3(tangent, cross(normal, tangent), normal) * bump), parameters.g);
}
