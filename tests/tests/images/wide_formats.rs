//! Formats with components of 64 bits, and attachments of three words.

use ash::{ext, vk};
use scoria_tests::{Gpu, Pass, Random};

use crate::support::scene::fill;
use crate::support::{RGBA32F, assert_same};

#[test]
fn three_doubles_of_a_vertex_take_two_locations() {
    let vertex = "
        layout(location = 0) in dvec3 given;
        layout(location = 0) out vec4 value;
        void main() { value = vec4(given - 1e12lf, 1); gl_Position = vec4(0, 0, 0, 1); gl_PointSize = 1.0; }";
    let fragment = "
        layout(location = 0) flat in vec4 value;
        layout(location = 0) out vec4 result;
        void main() { result = value; }";
    let gpu = Gpu::default();
    let (target, vertices) =
        (gpu.image(RGBA32F, [1, 1]).build(), gpu.buffer(&[0, 1, 2, 3, 4, 5].map(|it| 1e12 + f64::from(it))));
    let pass = Pass::new(&[target.cleared([0f32; 4])]);
    let points = pass.pipeline(vertex, fragment).topology(vk::PrimitiveTopology::POINT_LIST);
    let pipeline = points.vertices::<[f64; 3]>(&[(vk::Format::R64G64B64_SFLOAT, 0)]).build();
    gpu.run(|commands| commands.bind(&pipeline).vertices(&vertices).pass(&pass, |commands| commands.draw(1, 1, 1, 0)));
    assert_same(&target.read(), &[[3f32, 4.0, 5.0, 1.0]]);
}

#[test]
fn image_atomics_keep_all_64_bits() {
    let source = "
        #extension GL_EXT_shader_image_int64 : require
        #extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
        layout(local_size_x = 50) in;
        layout(binding = 0, r64ui) uniform u64image2D image;
        layout(binding = 1) buffer Values { uint64_t values[]; };
        void main() {
            uint64_t value = values[gl_GlobalInvocationID.x];
            imageAtomicAdd(image, ivec2(0, 0), value);
            imageAtomicMax(image, ivec2(1, 0), value);
            imageAtomicCompSwap(image, ivec2(2, 0), value, ~value);
            if (gl_GlobalInvocationID.x == 0) imageStore(image, ivec2(3, 0), imageLoad(image, ivec2(3, 0)) << 8);
        }";
    let (gpu, values) = (Gpu::with_extensions(&[ext::shader_image_atomic_int64::NAME]), Random(1).values::<u64>(1000));
    let image = gpu.image(vk::Format::R64_UINT, [4, 1]).with(&[0, 0, values[7], values[0]]);
    gpu.dispatch(source, &[image.storage(), gpu.buffer(&values).storage()], [20, 1, 1]);
    let sum = values.iter().copied().fold(0, u64::wrapping_add);
    assert_same(&image.read(), &[sum, *values.iter().max().unwrap(), !values[7], values[0] << 8]);
}

#[test]
fn three_floats_are_an_attachment() {
    let gpu = Gpu::default();
    let target = gpu.image(vk::Format::R32G32B32_SFLOAT, [70, 1]).build();
    let fragment = "layout(location = 0) out vec3 result; void main() { result = gl_FragCoord.x * vec3(2, 4, 6); }";
    fill(&gpu, &Pass::new(&[target.overwritten()]), fragment, &[]);
    assert_same(
        &target.read(),
        &Vec::from_iter((0..70).map(|x| [1, 2, 3].map(|factor| (factor * (2 * x + 1)) as f32))),
    );
}
