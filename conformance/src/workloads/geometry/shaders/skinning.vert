#version 450

const uint BONES = 24;

layout(binding = 0) readonly buffer Palettes { mat4 bones[]; };
layout(push_constant) uniform Scene { mat4 camera; };

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 3) in vec2 texCoord;
layout(location = 4) in uvec4 joints;
layout(location = 5) in vec4 weights;
layout(location = 0) out vec3 worldNormal;
layout(location = 1) out vec2 uv;

void main() {
    uvec4 at = joints + gl_InstanceIndex * BONES;
    mat4 skin = weights.x * bones[at.x] + weights.y * bones[at.y] + weights.z * bones[at.z] + weights.w * bones[at.w];
    worldNormal = mat3(skin) * normal;
    uv = texCoord;
    gl_Position = camera * (skin * vec4(position, 1.0));
}
