#version 450
// The operands of image accesses: projection, layers, arrays of descriptors and the face of a storage cube.
//! width 4
//! buffer 6 f32 1*4 2*4 3*4 4*4
//! expect 7 f32 0*4 0.25*4 0.5*4 0.75*4  1*4 2*4 3*4 4*4  u32 5*4 1*4 2*4 3*4
//! uses operands: [ImageIndex, SamplerIndex, Coord(0), Coord(1), Bias]
//! uses image: Binding { set: 0, binding: 1 }, sampler: Some(Binding { set: 1, binding: 2 })
//! uses operands: [ImageIndex, SamplerIndex, Coord(0), Coord(1), Layer, Lod]
//! uses action: Read
//! uses operands: [ImageIndex, Coord(0), Coord(1), Layer]
layout(location = 0) in vec4 at;
layout(location = 0) out vec4 projected;
layout(location = 1) out vec4 layered;
layout(location = 2) out ivec4 face;
layout(binding = 0) uniform sampler2D combined;
layout(binding = 1) uniform texture2DArray layers;
layout(set = 1, binding = 2) uniform sampler separate;
layout(binding = 3, rgba32i) uniform iimageCube cubes[6];

void main() {
    projected = textureProj(combined, at, 0.75);
    layered = textureLod(sampler2DArray(layers, separate), at.xyz, at.w);
    face = imageLoad(cubes[int(at.w) + 1], ivec3(at));
}
