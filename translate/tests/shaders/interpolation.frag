#version 450
// Qualifiers and interpolation functions, an indexed input array, and derivatives over one quad.
//! width 4
//! buffer 6 f32 1 3 11 17 0*12  5*4 0*12  6*4 0*12  u32 0 1 1 0
//! expect 7 f32 2 2 6 6  10 14 10 14  2*4  6 9 17 22
//! uses Input(Location { location: 0, component: 0 }, Linear(Default))
//! uses Input(Location { location: 0, component: 0 }, Linear(Offset))
//! uses Input(Location { location: 2, component: 0 }, Perspective(Centroid))
//! uses Input(Location { location: 3, component: 0 }, Flat)
//! uses sample_shading: false
layout(location = 0) noperspective in float ramp;
layout(location = 1) centroid in float pair[2];
layout(location = 3) flat in int choice;
layout(location = 0) out vec4 color;

void main() {
    color = vec4(dFdxFine(ramp), dFdyFine(ramp), dFdxCoarse(ramp), pair[choice] + interpolateAtOffset(ramp, vec2(0.25)));
}
