#version 450
// Loops have no cap on their iterations.
//! buffer 0 1000000 400
//! expect 0 1783293664 38457216
layout(local_size_x = 1) in;
layout(binding = 0) buffer Results { uint results[]; };

void main() {
    uint flat_sum = 0, nested_sum = 0;
    for (uint i = 0; i < results[0]; i++) flat_sum += i;
    for (uint a = 0; a < results[1]; a++)
        for (uint b = 0; b < results[1]; b++) nested_sum += a ^ b;
    results[0] = flat_sum;
    results[1] = nested_sum;
}
