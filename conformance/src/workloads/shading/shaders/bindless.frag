#version 450
#extension GL_EXT_nonuniform_qualifier : require

struct Object { vec4 place; uint base; uint glow; };

layout(binding = 0) readonly buffer Objects { Object objects[]; };
layout(binding = 1) uniform sampler2D textures[];

layout(location = 0) in vec3 worldNormal;
layout(location = 1) in vec2 uv;
layout(location = 2) flat in uint object;
layout(location = 0) out vec4 color;

void main() {
    vec3 base = texture(textures[nonuniformEXT(objects[object].base)], uv).rgb;
    vec3 glow = texture(textures[nonuniformEXT(objects[object].glow)], uv).rgb;
    float light = max(dot(normalize(worldNormal), vec3(0.48, 0.6, 0.64)), 0.0);
    color = vec4(base * (0.1 + 0.7 * light) + 0.15 * glow, 1.0);
}
