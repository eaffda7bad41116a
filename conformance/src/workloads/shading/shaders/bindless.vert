#version 450

struct Object { vec4 place; uint base; uint glow; };

layout(binding = 0) readonly buffer Objects { Object objects[]; };
layout(push_constant) uniform Scene { mat4 camera; };

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 3) in vec2 texCoord;
layout(location = 0) out vec3 worldNormal;
layout(location = 1) out vec2 uv;
layout(location = 2) flat out uint object;

void main() {
    object = gl_InstanceIndex;
    worldNormal = normal;
    uv = texCoord;
    gl_Position = camera * vec4(objects[object].place.xyz + position * objects[object].place.w, 1.0);
}
