#version 450
// Arithmetic, conversions and bit operations on 8-, 16- and 64-bit numbers.
//! expect 0 u8 66 79 6 18 30 43 55 67 80 7 19 31 44 56 68 81
//! expect 0 u16 0 39074 12612 55910 25224 5418 46284 42990 1296 38322 59988 17270 43416 4154 36828 12030
//! expect 0 f16 1.5 1.75 2.5 3.75 5.5 7.75 10.5 13.75 17.5 21.75 26.5 31.75 37.5 43.75 50.5 57.75
//! expect 0 u64 2 471219269049 942438538095 1413657807142 1884877076189 2356096345236 2827315614283 3298534883330
//! expect 0 u64 3769754152377 4240973421423 4712192690470 5183411959517 5654631228564 6125850497611 6597069766658
//! expect 0 u64 7068289035705
//! expect 0 f64 ~1e-7 -8 -6 -4.5857864 -3.2679492 -2 -0.76393202 0.44948974 1.6457513 2.8284271 4 5.1622777 6.3166248
//! expect 0 f64 ~1e-7 7.4641016 8.6055513 9.7416574 10.872983
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 16) in;
layout(binding = 0) buffer Results {
    uint8_t bytes[16];
    uint16_t shorts[16];
    float16_t halves[16];
    uint64_t longs[16];
    double doubles[16];
};

void main() {
    uint i = gl_LocalInvocationIndex + gl_WorkGroupID.x;
    bytes[i] = (uint8_t(i) * uint8_t(37) + uint8_t(200)) / uint8_t(3);
    uint16_t word = uint16_t(i * 5000);
    shorts[i] = (word << 3) ^ uint16_t(int16_t(word) >> 2);
    float16_t x = float16_t(i) * 0.5hf;
    halves[i] = x * x + 1.5hf;
    longs[i] = packUint2x32(uvec2(5, i << 8)) * 3 / 7;
    doubles[i] = sqrt(double(i)) + double(int64_t(i) - 8);
}
