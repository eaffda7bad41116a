#version 450

layout(binding = 0) uniform Scene { mat4 camera; vec3 eye; vec3 light; };
layout(push_constant) uniform Object { mat4 model; vec3 albedo; };

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 0) out vec3 worldPosition;
layout(location = 1) out vec3 worldNormal;

void main() {
    vec4 world = model * vec4(position, 1.0);
    worldPosition = world.xyz;
    worldNormal = mat3(model) * normal;
    gl_Position = camera * world;
}
