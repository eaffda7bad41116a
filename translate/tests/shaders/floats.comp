#version 450
// Rounding, interpolation and geometry.
//! buffer 1 f32 -2.5 0.25 0 0 3 0 4 0 0 1 0
//! expect 0 f32 -2 -3 -2 -2 0.5 -1 0.5 -0.5 -2 -0.625 2 -40 2.5 0 0.15625
//! expect 0 f32 ~1e-6 5 0.6 0.8 -4 3 -1 -0.96824584 1.5 -1 -143.23945
layout(local_size_x = 1) in;
layout(binding = 0) buffer Results { float results[]; };
layout(binding = 1) readonly buffer Operands { float x, quarter; vec3 long_side, up; };

void main() {
    float whole, fraction = modf(x, whole);
    int exponent;
    float significand = frexp(x, exponent);
    vec3 unit = normalize(long_side), across = cross(long_side, up);
    float found[] = float[](
        roundEven(x), floor(x), ceil(x), trunc(x), fract(x), sign(x), mod(x, 3.0), fraction, whole, significand,
        exponent, ldexp(x, 4), mix(2.0, 4.0, quarter), step(quarter, x), smoothstep(0.0, 1.0, quarter),
        length(long_side), unit.x, unit.z, across.x, across.z, reflect(up, up).y,
        refract(vec3(0.5, -sqrt(0.75), 0), up, 0.5).y, (long_side / (8 * quarter)).x, faceforward(up, up, up).y,
        degrees(x));
    for (int k = 0; k < found.length(); k++) results[k] = found[k];
}
