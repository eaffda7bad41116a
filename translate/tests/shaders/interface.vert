#version 450
// Locations and components of arrays, structs and 16- and 64-bit numbers. Outputs that nothing writes are left out.
//! width 4
//! buffer 6 f32 0..12 u32 1 0 1 0
//! buffer 6 f32 20..28 0*8
//! buffer 6 u32 0*12 0x40040000*4
//! expect 7 f32 20 1 22 3 24 5 26 7 u32 0*4 -1 -2 -1 -2
//! expect 7 f32 8..12 0*12
//! expect 7 u32 0*4 0x40140000*4 0*8
//! uses Output(Position(3))
//! lacks PointSize
//! lacks ClipDistance
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(location = 0) in vec3 first;
layout(location = 0, component = 3) in int choice;
layout(location = 1) in vec2 second;
layout(location = 2) in dvec2 wide;

struct Pair { float16_t narrow; double wide; };
layout(location = 0) out vec2 chosen;
layout(location = 0, component = 3) out int16_t negated;
layout(location = 1) out Pair pair;

void main() {
    vec2 both[2] = vec2[](first.xy, second);
    chosen = both[choice];
    negated = int16_t(choice - 2);
    pair = Pair(float16_t(first.z), wide.y * 2);
    gl_Position = vec4(0);
}
