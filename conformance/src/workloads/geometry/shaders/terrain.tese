#version 450

layout(quads, fractional_even_spacing, cw) in;

layout(binding = 0) uniform sampler2D map;
layout(push_constant) uniform Scene { mat4 camera; vec3 eye; };

layout(location = 0) in vec2 corners[];
layout(location = 0) out vec2 uv;
layout(location = 1) out vec3 normal;

float height(vec2 at) {
    return 3.0 * textureLod(map, at, 0.0).a;
}

void main() {
    uv = mix(mix(corners[0], corners[1], gl_TessCoord.x), mix(corners[2], corners[3], gl_TessCoord.x), gl_TessCoord.y);
    float here = height(uv);
    normal = vec3(here - height(uv + vec2(0.01, 0.0)), 0.5, here - height(uv + vec2(0.0, 0.01)));
    gl_Position = camera * vec4(uv.x * 50.0 - 25.0, here, uv.y * 50.0 - 25.0, 1.0);
}
