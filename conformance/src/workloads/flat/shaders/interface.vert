#version 450

// Each rectangle is a corner and an extent.
layout(push_constant) uniform Quad { vec4 place; vec4 tint; vec4 source; };

layout(location = 0) out vec2 uv;

void main() {
    vec2 corner = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1);
    uv = source.xy + corner * source.zw;
    gl_Position = vec4(place.xy + corner * place.zw, 0.0, 1.0);
}
