#version 450

layout(binding = 0) uniform Scene { mat4 camera; vec3 eye; vec3 light; };
layout(push_constant) uniform Object { mat4 model; vec3 albedo; };

layout(location = 0) in vec3 worldPosition;
layout(location = 1) in vec3 worldNormal;
layout(location = 0) out vec4 color;

void main() {
    vec3 normal = normalize(worldNormal);
    vec3 halfway = normalize(light + normalize(eye - worldPosition));
    float diffuse = max(dot(normal, light), 0.0);
    float specular = pow(max(dot(normal, halfway), 0.0), 32.0);
    color = vec4(albedo * (0.15 + 0.85 * diffuse) + 0.4 * specular, 1.0);
}
