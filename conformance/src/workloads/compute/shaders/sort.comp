#version 450

layout(local_size_x = 128) in;

layout(binding = 0) buffer Keys { uint keys[]; };
layout(push_constant) uniform Step { uint run; uint gap; };

void main() {
    uint pair = gl_GlobalInvocationID.x;
    uint low = 2 * pair - (pair & (gap - 1)), high = low + gap;
    uint first = keys[low], second = keys[high];
    if ((first > second) == ((low & run) == 0)) {
        keys[low] = second;
        keys[high] = first;
    }
}
