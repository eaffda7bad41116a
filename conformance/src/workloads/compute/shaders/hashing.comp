#version 450

layout(local_size_x = 256) in;

const uint PRIME1 = 2654435761u, PRIME2 = 2246822519u, PRIME3 = 3266489917u;

layout(binding = 0) readonly buffer Records { uvec4 words[]; };
layout(binding = 1) writeonly buffer Hashes { uint hashes[]; };

uvec4 rotate(uvec4 value, uvec4 bits) {
    return value << bits | value >> (32 - bits);
}

void main() {
    uint record = gl_GlobalInvocationID.x;
    uvec4 state = uvec4(PRIME1 + PRIME2, PRIME2, 0, 0 - PRIME1);
    for (uint i = 0; i < 4; i++) {
        state = rotate(state + words[record * 4 + i] * PRIME2, uvec4(13)) * PRIME1;
    }
    state = rotate(state, uvec4(1, 7, 12, 18));
    uint hash = state.x + state.y + state.z + state.w + 64;
    hash = (hash ^ hash >> 15) * PRIME2;
    hash = (hash ^ hash >> 13) * PRIME3;
    hashes[record] = hash ^ hash >> 16;
}
