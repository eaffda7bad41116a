#version 450

layout(binding = 0) uniform Object { mat4 transform; mat4 model; };

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 3) in vec2 texCoord;
layout(location = 0) out vec3 worldNormal;
layout(location = 1) out vec2 uv;

void main() {
    worldNormal = mat3(model) * normal;
    uv = texCoord;
    gl_Position = transform * vec4(position, 1.0);
}
