//! What the families of tests share: comparisons, a compute kernel, a plain scene, child processes and window systems.

pub mod assembly;
pub mod child;
pub mod compositor;
pub mod listener;
pub mod log;
pub mod presenter;
pub mod scene;
pub mod usage;

use std::fmt::Debug;

use ash::vk;
use bytemuck::Pod;
use glam::Vec4;
use scoria_tests::{Binding, Gpu, Options};

pub const RGBA8: vk::Format = vk::Format::R8G8B8A8_UNORM;
pub const RGBA32F: vk::Format = vk::Format::R32G32B32A32_SFLOAT;
pub const GENERAL: vk::ImageLayout = vk::ImageLayout::GENERAL;

pub fn unvalidated() -> Gpu {
    Gpu::open(Options { validation: false, ..Options::default() })
}

/// A value for each texel of an image, row by row.
pub fn grid<T>([width, height]: [u32; 2], mut value: impl FnMut(u32, u32) -> T) -> Vec<T> {
    (0..width * height).map(|index| value(index % width, index / width)).collect()
}

pub fn rect([left, top, right, bottom]: [u32; 4]) -> vk::Rect2D {
    vk::Rect2D {
        offset: vk::Offset2D { x: left as i32, y: top as i32 },
        extent: vk::Extent2D { width: right - left, height: bottom - top },
    }
}

pub fn inside([left, top, right, bottom]: [u32; 4], x: u32, y: u32) -> bool {
    (left..right).contains(&x) && (top..bottom).contains(&y)
}

pub fn from_unorm8(texel: [u8; 4]) -> Vec4 {
    Vec4::from(texel.map(f32::from)) / 255.0
}

pub fn from_unorm8s(texels: &[[u8; 4]]) -> Vec<Vec4> {
    texels.iter().copied().map(from_unorm8).collect()
}

/// Decodes the colour channels of an sRGB value.
pub fn to_linear(color: Vec4) -> Vec4 {
    let decode = |value: f32| if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) };
    color.truncate().map(decode).extend(color.w)
}

/// Fails, naming the first of them, if any elements are not `alike`.
#[track_caller]
pub fn assert_alike<A: Debug, E: Debug>(actual: &[A], expected: &[E], alike: impl Fn(&A, &E) -> bool) {
    assert_eq!(actual.len(), expected.len(), "the lengths differ");
    let wrong: Vec<_> = (0..actual.len()).filter(|&index| !alike(&actual[index], &expected[index])).collect();
    if let Some(&first) = wrong.first() {
        let (count, len) = (wrong.len(), actual.len());
        panic!("{count} of {len} are wrong; element {first} is {:?}, not {:?}", actual[first], expected[first]);
    }
}

#[track_caller]
pub fn assert_same<T: Debug + PartialEq>(actual: &[T], expected: &[T]) {
    assert_alike(actual, expected, T::eq);
}

/// Compares values that are made of `f32`.
#[track_caller]
pub fn assert_near<T: Debug + Pod>(actual: &[T], expected: &[T], tolerance: f32) {
    let floats = |value: &T| bytemuck::pod_collect_to_vec::<T, f32>(&[*value]);
    assert_alike(actual, expected, |a, e| floats(a).iter().zip(floats(e)).all(|(a, e)| (a - e).abs() <= tolerance));
}

/// Runs the GLSL `body` once for each input, with `x` as the input and `y` as the result, both of type `vector`.
///
/// The `declarations` come before `main`, and their `bindings` are numbered from 0.
pub fn map<T: Pod>(gpu: &Gpu, vector: &str, declarations: &str, bindings: &[Binding], body: &str, xs: &[T]) -> Vec<T> {
    let (first, ys) = (bindings.len(), gpu.zeroed::<T>(xs.len()));
    let source = format!(
        "{declarations}
        layout(local_size_x = 64) in;
        layout(binding = {first}) readonly buffer Inputs {{ {vector} xs[]; }};
        layout(binding = {first} + 1) writeonly buffer Results {{ {vector} ys[]; }};
        void main() {{
            uint index = gl_GlobalInvocationID.x;
            if (index >= {count}) return;
            {vector} x = xs[index], y = {vector}(0);
            {body};
            ys[index] = y;
        }}",
        count = xs.len(),
    );
    let bindings = [bindings, &[gpu.buffer(xs).storage(), ys.storage()]].concat();
    gpu.dispatch(source, &bindings, [xs.len().div_ceil(64) as u32, 1, 1]);
    ys.read()
}

/// Evaluates `expression` of the `vec4 x` and of `t`, a uniform of the GLSL type `kind`, for each input.
pub fn look_up(gpu: &Gpu, kind: &str, binding: Binding, expression: &str, xs: &[Vec4]) -> Vec<Vec4> {
    let declaration = format!("layout(binding = 0) uniform {kind} t;");
    map(gpu, "vec4", &declaration, &[binding], &format!("y = vec4({expression})"), xs)
}
