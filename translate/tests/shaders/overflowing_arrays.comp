#version 450
// 4 MiB in each of 1,024 subgroups is 2^32 bytes, which must not count as none.
//! error bytes of arrays
layout(local_size_x = 1024, local_size_y = 16) in;
layout(binding = 0) buffer Words { uint words[]; };

void main() {
    uint own[65536];
    own[words[0]] = 1;
    barrier();
    words[1] = own[words[2]];
}
