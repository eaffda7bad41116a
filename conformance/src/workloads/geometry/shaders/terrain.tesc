#version 450

layout(vertices = 4) out;

layout(push_constant) uniform Scene { mat4 camera; vec3 eye; };

layout(location = 0) in vec2 corners[];
layout(location = 0) out vec2 uv[];

float level(int from, int to) {
    vec2 middle = (corners[from] + corners[to]) * 25.0 - 25.0;
    return clamp(260.0 / distance(vec3(middle.x, 1.5, middle.y), eye), 2.0, 32.0);
}

void main() {
    uv[gl_InvocationID] = corners[gl_InvocationID];
    if (gl_InvocationID == 0) {
        gl_TessLevelOuter = float[](level(0, 2), level(0, 1), level(1, 3), level(2, 3));
        gl_TessLevelInner[0] = max(gl_TessLevelOuter[1], gl_TessLevelOuter[3]);
        gl_TessLevelInner[1] = max(gl_TessLevelOuter[0], gl_TessLevelOuter[2]);
    }
}
