#version 450
// A divergent branch into a loop that never ends, which no lane takes.
//! buffer 0 100 0*4
//! expect 0 100 1..5
layout(local_size_x = 4) in;
layout(binding = 0) buffer Results { uint stuck, results[]; };

void main() {
    uint i = gl_LocalInvocationIndex;
    if (i == stuck) {
        for (;;) results[i]++;
    }
    results[i] = i + 1;
}
