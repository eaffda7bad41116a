#version 450
// A discard in a function ends the fragment. A demoted one goes on for its neighbours' sake, but writes nothing.
//! width 4
//! buffer 6 f32 0 1 4 9
//! expect 7 f32 1 0 0 5
//! expect 0 2 1 0 0 1
#extension GL_EXT_demote_to_helper_invocation : require
layout(location = 0) in float square;
layout(location = 0) out float color;
layout(binding = 0) buffer Results { uint count, seen[]; };

void reject(float unwanted) {
    if (square == unwanted) discard;
}

void main() {
    if (square == 1) demote;
    color = dFdxFine(square);
    reject(4);
    atomicAdd(count, 1);
    seen[int(sqrt(square))] = helperInvocationEXT() ? 2 : 1;
}
