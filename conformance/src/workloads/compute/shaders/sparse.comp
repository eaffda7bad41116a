#version 450

layout(local_size_x = 64) in;

layout(binding = 0) readonly buffer Starts { uint starts[]; };
layout(binding = 1) readonly buffer Columns { uint columns[]; };
layout(binding = 2) readonly buffer Entries { float entries[]; };
layout(binding = 3) readonly buffer Vector { float vector[]; };
layout(binding = 4) writeonly buffer Product { float product[]; };

void main() {
    uint row = gl_GlobalInvocationID.x;
    float sum = 0.0;
    for (uint at = starts[row]; at < starts[row + 1]; at++) {
        sum += entries[at] * vector[columns[at]];
    }
    product[row] = sum;
}
