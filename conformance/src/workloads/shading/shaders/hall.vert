#version 450

layout(push_constant) uniform Object { mat4 transform; };

layout(location = 0) in vec3 position;
layout(location = 3) in vec2 texCoord;
layout(location = 0) out vec2 uv;

void main() {
    uv = texCoord;
    gl_Position = transform * vec4(position, 1.0);
}
