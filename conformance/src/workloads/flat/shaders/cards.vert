#version 450

layout(push_constant) uniform Screen { vec2 screen; };

// The centre and half the size, in pixels. Then the colour and the radius of the corners.
layout(location = 0) in vec4 box;
layout(location = 1) in vec4 style;
layout(location = 0) out vec2 from_center;
layout(location = 1) flat out vec2 half_size;
layout(location = 2) flat out vec4 paint;

void main() {
    from_center = (vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 2.0 - 1.0) * (box.zw + 20.0);
    half_size = box.zw;
    paint = style;
    gl_Position = vec4((box.xy + from_center) / screen * 2.0 - 1.0, 0.0, 1.0);
}
