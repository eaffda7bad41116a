#version 450
// Cases that fall through, into and out of the default, and that break, continue and return.
//! expect 0 15328 6440 2007 7 6640 15480 15422 15464 15328 2040 4000 20 2240 6680 13222 8864
layout(local_size_x = 16) in;
layout(binding = 0) buffer Results { uint results[]; };

uint score(uint i) {
    uint sum = 0;
    for (uint round = 0; round < 3; round++) {
        switch ((i + round) % 8) {
        case 0: sum += 1;
        case 1: case 5: sum += 10; if (i > 8) break;
        default: sum += 100;
        case 2: sum += 1000; break;
        case 3: continue;
        case 4: if (i < 4) return sum + 7;
        }
        sum *= 2;
    }
    return sum;
}

void main() {
    results[gl_LocalInvocationIndex] = score(gl_LocalInvocationIndex);
}
