#version 450
// Products, transposes, determinants and inverses.
//! buffer 1 f32 1 2 3 4 5 6  0 0  2 0 1 0  1 3 2 0  1 1 2 0
//! expect 0 f32 22 28 5 11 17 35 44 44 56 3 6 4 8 6
//! expect 0 f32 ~1e-6 0.66666667 0.16666667 -0.5 0 0.5 -0.5 -0.33333333 -0.33333333 1 30
layout(local_size_x = 1) in;
layout(binding = 0) buffer Results { float results[]; };
layout(binding = 1) readonly buffer Operands { mat3x2 wide; mat3 square; };

int count = 0;

void put(float x) { results[count++] = x; }
void put(vec2 v) { put(v.x); put(v.y); }
void put(vec3 v) { put(v.xy); put(v.z); }
void put(mat2 m) { put(m[0]); put(m[1]); }

void main() {
    put(wide * vec3(1, 2, 3));
    put(vec2(1, 2) * wide);
    put(wide * transpose(wide));
    put(outerProduct(wide[0], wide[1]));
    put(determinant(square));
    mat3 inverted = inverse(square);
    for (int column = 0; column < 3; column++) put(inverted[column]);
    mat4 extended = mat4(square);
    extended[3].w = 5;
    put(determinant(extended));
}
