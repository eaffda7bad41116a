#version 450

layout(push_constant) uniform Object { mat4 modelToShadow; };

layout(location = 0) in vec3 position;

void main() {
    gl_Position = modelToShadow * vec4(position, 1.0);
}
