#version 450

layout(binding = 0) uniform Scene { mat4 camera; mat4 sunCamera; };
layout(push_constant) uniform Object { mat4 model; };

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec3 tangent;
layout(location = 3) in vec2 texCoord;
layout(location = 0) out vec3 worldPosition;
layout(location = 1) out vec3 worldNormal;
layout(location = 2) out vec3 worldTangent;
layout(location = 3) out vec2 uv;
layout(location = 4) out vec4 shadowPosition;

void main() {
    vec4 world = model * vec4(position, 1.0);
    worldPosition = world.xyz;
    worldNormal = mat3(model) * normal;
    worldTangent = mat3(model) * tangent;
    uv = texCoord;
    shadowPosition = sunCamera * world;
    gl_Position = camera * world;
}
