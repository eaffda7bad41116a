#version 450

layout(push_constant) uniform Scene { mat4 inverseCamera; };

layout(location = 0) out vec3 direction;

void main() {
    gl_Position = vec4(vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 4.0 - 1.0, 1.0, 1.0);
    direction = (inverseCamera * gl_Position).xyz;
}
