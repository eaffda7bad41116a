#version 450

layout(local_size_x = 8, local_size_y = 8) in;

layout(binding = 0) readonly buffer Input { float planes[]; };
layout(binding = 1) readonly buffer Filters { float filters[]; };
layout(binding = 2) writeonly buffer Output { float results[]; };
layout(push_constant) uniform Parameters { int side; int channels; float bias; };

void main() {
    ivec3 at = ivec3(gl_GlobalInvocationID);
    float sum = bias;
    for (int channel = 0; channel < channels; channel++) {
        for (int tap = 0; tap < 9; tap++) {
            ivec2 from = at.xy + ivec2(tap % 3, tap / 3) - 1;
            if (from.x >= 0 && from.y >= 0 && from.x < side && from.y < side) {
                sum += filters[(at.z * channels + channel) * 9 + tap] * planes[(channel * side + from.y) * side + from.x];
            }
        }
    }
    results[(at.z * side + at.y) * side + at.x] = max(sum, 0.0);
}
