#version 450

layout(push_constant) uniform Layer { vec4 transform; vec4 tint; vec2 scroll; };

layout(location = 0) out vec2 uv;

void main() {
    vec2 corner = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1);
    uv = mat2(transform) * corner + scroll;
    gl_Position = vec4(corner * 2.0 - 1.0, 0.0, 1.0);
}
