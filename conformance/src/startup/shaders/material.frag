struct Light { vec3 position; vec3 color; };

layout(binding = 0) uniform Scene { mat4 camera; mat4 sunCamera; mat4 bones[4]; vec3 eye; Light lights[4]; };
layout(binding = 1) uniform sampler2DShadow shadowMap;
layout(binding = 2) uniform sampler2D albedoMap;
layout(binding = 3) uniform sampler2D normalMap;
layout(binding = 4) uniform sampler2D roughnessMap;
layout(binding = 5) uniform sampler2D emissiveMap;

layout(location = 0) in vec3 worldPosition;
layout(location = 1) in vec3 worldNormal;
layout(location = 2) in vec2 uv;
#ifdef NORMAL_MAP
layout(location = 3) in vec3 worldTangent;
#endif
#ifdef SHADOWS
layout(location = 4) in vec4 shadowPosition;
#endif
#ifdef FOG
layout(location = 5) in float eyeDistance;
#endif
layout(location = 0) out vec4 color;

// A Lambert lobe, and a GGX one with height-correlated visibility.
vec3 shade(vec3 normal, vec3 toEye, vec3 toLight, vec3 albedo, float roughness, float metalness) {
    vec3 halfway = normalize(toEye + toLight);
    float nl = max(dot(normal, toLight), 0.0), nv = abs(dot(normal, toEye)) + 1e-4, nh = max(dot(normal, halfway), 0.0);
    float a2 = roughness * roughness * roughness * roughness;
    float spread = (nh * a2 - nh) * nh + 1.0;
    float visibility = 0.5 / (nl * sqrt(nv * nv * (1.0 - a2) + a2) + nv * sqrt(nl * nl * (1.0 - a2) + a2));
    float grazing = pow(max(1.0 - dot(halfway, toEye), 0.0), 5.0);
    vec3 fresnel = mix(mix(vec3(0.04), albedo, metalness), vec3(1.0), grazing);
    return (albedo * (1.0 - metalness) + fresnel * visibility * a2 / (spread * spread)) * nl / 3.14159265;
}

void main() {
    vec4 albedo = texture(albedoMap, uv);
    vec3 normal = normalize(worldNormal), toEye = normalize(eye - worldPosition);
    vec3 surface = vec3(1.0, 0.6, 0.0);
    vec3 radiance = vec3(0.0);
    float sunlight = 1.0;
#ifdef NORMAL_MAP
    vec3 tangent = normalize(worldTangent);
    normal = normalize(mat3(tangent, cross(normal, tangent), normal) * (texture(normalMap, uv).xyz * 2.0 - 1.0));
#endif
#ifdef ROUGHNESS_MAP
    surface = texture(roughnessMap, uv).rgb;
#endif
#ifdef EMISSIVE_MAP
    radiance = texture(emissiveMap, uv).rgb;
#endif
#ifdef SHADOWS
    vec3 at = shadowPosition.xyz / shadowPosition.w;
    sunlight = 0.0;
    for (int tap = 0; tap < 4; tap++) {
        vec2 offset = (vec2(tap & 1, tap >> 1) - 0.5) / vec2(textureSize(shadowMap, 0));
        sunlight += 0.25 * texture(shadowMap, vec3(at.xy * 0.5 + 0.5 + offset, at.z));
    }
#endif
#ifdef ALPHA_TEST
    if (albedo.a < 0.15) discard;
#endif

    radiance += mix(vec3(0.05), vec3(0.15, 0.18, 0.25), normal.y * 0.5 + 0.5) * albedo.rgb * surface.r;
    radiance += shade(normal, toEye, vec3(0.36, 0.48, 0.8), albedo.rgb, surface.g, surface.b) * 3.0 * sunlight;
    for (int i = 0; i < LIGHTS; i++) {
        vec3 toLight = lights[i].position - worldPosition;
        vec3 arriving = lights[i].color / dot(toLight, toLight);
        radiance += shade(normal, toEye, normalize(toLight), albedo.rgb, surface.g, surface.b) * arriving;
    }
#ifdef FOG
    radiance = mix(vec3(0.3, 0.35, 0.4), radiance, exp(-0.08 * eyeDistance * eyeDistance));
#endif
    color = vec4(pow(radiance / (radiance + 1.0), vec3(1.0 / 2.2)), 1.0);
#ifdef TRANSPARENT
    color.a = 0.4 + 0.5 * albedo.a;
#endif
}
