layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0, rgba8) uniform readonly image2D source;
layout(binding = 1, rgba8) uniform writeonly image2D target;

shared vec3 tile[12][12];

vec3 fetch(ivec2 at) { return imageLoad(source, clamp(at, ivec2(0), imageSize(source) - 1)).rgb; }

float luma(vec3 color) { return dot(color, vec3(0.2126, 0.7152, 0.0722)); }

void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    vec3 color = vec3(0.0);
#if EFFECT == 0
    // A Gaussian blur through shared memory.
    for (uint i = gl_LocalInvocationIndex; i < 144; i += 64) {
        tile[i / 12][i % 12] = fetch(ivec2(gl_WorkGroupID.xy * 8 + uvec2(i % 12, i / 12)) - 2);
    }
    barrier();
    const float weights[5] = float[](0.0625, 0.25, 0.375, 0.25, 0.0625);
    for (uint y = 0; y < 5; y++) {
        for (uint x = 0; x < 5; x++) {
            color += tile[gl_LocalInvocationID.y + y][gl_LocalInvocationID.x + x] * weights[x] * weights[y];
        }
    }
#elif EFFECT == 1
    // A filmic curve and a vignette.
    vec3 light = pow(fetch(at), vec3(2.2)) * 2.0;
    light *= 1.0 - smoothstep(0.3, 0.8, distance(vec2(at) / vec2(imageSize(source)), vec2(0.5)));
    color = pow(light * (2.51 * light + 0.03) / (light * (2.43 * light + 0.59) + 0.14), vec3(1.0 / 2.2));
#elif EFFECT == 2
    // A bilateral denoiser.
    float total = 0.0, center = luma(fetch(at));
    for (int y = -1; y <= 1; y++) {
        for (int x = -1; x <= 1; x++) {
            vec3 near = fetch(at + ivec2(x, y));
            float weight = exp(-0.5 * float(x * x + y * y) - 8.0 * abs(luma(near) - center));
            color += near * weight;
            total += weight;
        }
    }
    color /= total;
#else
    // Sharpening that adapts to contrast.
    vec3 middle = fetch(at), low = middle, high = middle, around = vec3(0.0);
    for (int side = 0; side < 4; side++) {
        vec3 near = fetch(at + (side < 2 ? ivec2(side * 2 - 1, 0) : ivec2(0, side * 2 - 5)));
        low = min(low, near);
        high = max(high, near);
        around += near;
    }
    vec3 amount = -0.15 * sqrt(clamp(min(low, 1.0 - high) / (high + 1e-3), 0.0, 1.0));
    color = (middle + around * amount) / (1.0 + 4.0 * amount);
#endif
    imageStore(target, at, vec4(color, 1.0));
}
