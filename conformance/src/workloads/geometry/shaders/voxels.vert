#version 450

layout(push_constant) uniform Camera { mat4 camera; };

// A place, and one of the atlas's four materials.
layout(location = 0) in vec4 cube;
layout(location = 0) out vec2 uv;
layout(location = 1) out float depth;
layout(location = 2) flat out float light;

const vec3 NORMALS[6] = vec3[](vec3(1, 0, 0), vec3(-1, 0, 0), vec3(0, 1, 0), vec3(0, -1, 0), vec3(0, 0, 1), vec3(0, 0, -1));
const vec2 CORNERS[6] = vec2[](vec2(0, 0), vec2(1, 0), vec2(1, 1), vec2(0, 0), vec2(1, 1), vec2(0, 1));

void main() {
    vec3 normal = NORMALS[gl_VertexIndex / 6], across = normal.yzx, up = cross(normal, across);
    vec2 corner = CORNERS[gl_VertexIndex % 6];
    gl_Position = camera * vec4(cube.xyz + 0.5 * normal + (corner.x - 0.5) * across + (corner.y - 0.5) * up, 1.0);
    uv = (vec2(mod(cube.w, 2.0), floor(cube.w / 2.0)) + 0.02 + 0.96 * corner) * 0.5;
    depth = gl_Position.w;
    light = 0.75 + 0.25 * dot(normal, vec3(0.4, 0.9, 0.2));
}
