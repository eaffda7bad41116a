#version 450
// Private arrays, structs and vectors with varying indices. An index out of range stays in its array.
//! expect 0 0 1 3 4 2 4 6 3 5 13 4 5*4 11 6 5 17 7 5 18 16 5 21 109 5 4 110 5 1 111 5 5 112 5 11 13 5 18 14 5 11 15 5
//! expect 0 12 16 5
layout(local_size_x = 16) in;
layout(binding = 0) buffer Results { uint results[]; };

struct Row { bool is_set; uvec3 cells[3]; };

void main() {
    uint i = gl_LocalInvocationIndex;
    uint sorted[9];
    for (uint k = 0; k < 9; k++) {
        uint value = (i * 7 + k * k * 5) % 23, at = k;
        for (; at > 0 && sorted[at - 1] > value; at--) sorted[at] = sorted[at - 1];
        sorted[at] = value;
    }
    results[3 * i] = sorted[i % 9];

    Row grid[2];
    grid[i % 2].cells[i % 3][i / 2 % 3] = i + 1;
    grid[i % 2].is_set = true;
    grid[1].cells[2].x += 100;
    Row row = grid[i % 2];
    results[3 * i + 1] = row.is_set ? row.cells[i % 3][i / 2 % 3] + grid[1].cells[i / 4 % 3].x : 0;

    uint three[3] = uint[](3, 4, 5);
    results[3 * i + 2] = three[i];
}
