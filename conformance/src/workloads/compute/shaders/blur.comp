#version 450

layout(local_size_x = 8, local_size_y = 8) in;

layout(binding = 0, rgba8) readonly uniform image2D source;
layout(binding = 1, rgba8) writeonly uniform image2D result;
layout(push_constant) uniform Parameters { ivec2 direction; };

const float WEIGHTS[5] = float[](0.0625, 0.25, 0.375, 0.25, 0.0625);

void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy), size = imageSize(result);
    if (any(greaterThanEqual(at, size))) {
        return;
    }
    vec4 sum = vec4(0.0);
    for (int tap = 0; tap < 5; tap++) {
        sum += WEIGHTS[tap] * imageLoad(source, clamp(at + direction * (tap - 2), ivec2(0), size - 1));
    }
    imageStore(result, at, sum);
}
