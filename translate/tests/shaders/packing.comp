#version 450
// Normalised integers and halves in one word.
//! buffer 1 f32 -1.5 0.5 1 0.25 u32 0x80817f00 0xc000
//! expect 0 0x40ff8000 0x207f4081 0x80000000 0x40008001 0x3800be00
//! expect 0 f32 ~1e-7 0 1 -1 -1 0.49803922 0.75001144 -2
layout(local_size_x = 1) in;
layout(binding = 0) buffer Results { uint results[]; };
layout(binding = 1) readonly buffer Operands { vec4 numbers; uint bytes, halves; };

void main() {
    vec4 signed_bytes = unpackSnorm4x8(bytes);
    uint found[] = uint[](
        packUnorm4x8(numbers), packSnorm4x8(numbers), packUnorm2x16(numbers.xy), packSnorm2x16(numbers.xy),
        packHalf2x16(numbers.xy), floatBitsToUint(signed_bytes.x), floatBitsToUint(signed_bytes.y),
        floatBitsToUint(signed_bytes.z), floatBitsToUint(signed_bytes.w), floatBitsToUint(unpackUnorm4x8(bytes).y),
        floatBitsToUint(unpackUnorm2x16(halves).x), floatBitsToUint(unpackHalf2x16(halves).x));
    for (int k = 0; k < found.length(); k++) results[k] = found[k];
}
