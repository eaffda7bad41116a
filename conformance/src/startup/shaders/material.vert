layout(binding = 0) uniform Scene { mat4 camera; mat4 sunCamera; mat4 bones[4]; vec3 eye; };
layout(push_constant) uniform Object { mat4 model; };

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec3 tangent;
layout(location = 3) in vec2 texCoord;
layout(location = 0) out vec3 worldPosition;
layout(location = 1) out vec3 worldNormal;
layout(location = 2) out vec2 uv;
#ifdef NORMAL_MAP
layout(location = 3) out vec3 worldTangent;
#endif
#ifdef SHADOWS
layout(location = 4) out vec4 shadowPosition;
#endif
#ifdef FOG
layout(location = 5) out float eyeDistance;
#endif

void main() {
    mat4 toWorld = model;
#ifdef SKINNED
    // The bones stand one above another, and a vertex follows the nearest two.
    float along = clamp(position.y * 1.5 + 1.5, 0.0, 2.999);
    int bone = int(along);
    toWorld *= bones[bone] * (1.0 - fract(along)) + bones[bone + 1] * fract(along);
#endif
    vec4 world = toWorld * vec4(position, 1.0);
    worldPosition = world.xyz;
    worldNormal = mat3(toWorld) * normal;
    uv = texCoord;
#ifdef NORMAL_MAP
    worldTangent = mat3(toWorld) * tangent;
#endif
#ifdef SHADOWS
    shadowPosition = sunCamera * world;
#endif
#ifdef FOG
    eyeDistance = distance(world.xyz, eye);
#endif
    gl_Position = camera * world;
}
