#version 450

layout(binding = 0) uniform sampler2D image;
layout(push_constant) uniform Layer { vec4 transform; vec4 tint; vec2 scroll; };

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

void main() {
    color = texture(image, uv) * tint;
}
