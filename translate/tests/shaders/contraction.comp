#version 450
// (1 + 2^-12)² - 1 keeps its last bit when fused, and loses it when precise.
//! buffer 1 f32 1.000244140625 1
//! expect 0 f32 0.000488340854644775390625 0.00048828125
layout(local_size_x = 1) in;
layout(binding = 0) buffer Results { float results[]; };
layout(binding = 1) readonly buffer Operands { float x, one; };

void main() {
    precise float rounded = x * x - one;
    results[0] = x * x - one;
    results[1] = rounded;
}
