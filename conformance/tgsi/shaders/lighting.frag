// Arithmetic: a normal-mapped surface under four point lights.
layout(location = 0) out vec4 color;

void main() {
    vec3 albedo = texture(image, uv).rgb;
    vec3 normal = normalize(texture(image, uv.yx).xyz - vec3(0.5, 0.5, -1.0));
    vec3 toEye = normalize(vec3(0.5 - uv, 1.0));
    vec3 radiance = 0.05 * albedo;
    for (int i = 0; i < 4; i++) {
        vec4 place = uintBitsToFloat(data[2 * i]), light = uintBitsToFloat(data[2 * i + 1]);
        vec3 toLight = place.xyz - vec3(uv, -0.2);
        vec3 direction = normalize(toLight);
        float diffuse = max(dot(normal, direction), 0.0);
        float specular = pow(max(dot(normal, normalize(direction + toEye)), 0.001), 8.0 + 56.0 * light.w);
        radiance += light.rgb * (albedo * diffuse + specular) / (1.0 + dot(toLight, toLight));
    }
    color = vec4(sqrt(radiance / (radiance + 1.0)), 1.0);
}
