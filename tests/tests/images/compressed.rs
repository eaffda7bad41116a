//! BC textures, from blocks that are put together here field by field.

use ash::vk::{self, Format};
use glam::{Vec4, vec4};
use scoria_tests::{Gpu, sampler_info};

use crate::support::{assert_near, grid, look_up};

/// Packs fields of the given widths, lowest bits first.
fn pack(fields: impl IntoIterator<Item = (u32, u32)>) -> Vec<u8> {
    let bits = Vec::from_iter(
        fields.into_iter().flat_map(|(width, value)| (0..width).map(move |bit| (value >> bit & 1) as u8)),
    );
    bits.chunks(8).map(|byte| byte.iter().rev().fold(0, |packed, bit| packed << 1 | bit)).collect()
}

/// Sixteen indices that count up and wrap around.
fn counting(width: u32) -> impl Iterator<Item = (u32, u32)> {
    (0..16).map(move |texel| (width, texel % (1 << width)))
}

/// Samples `block` as the last of four, and compares each texel, by number, with `expected`.
#[track_caller]
fn check(format: Format, block: &[u8], expected: impl Fn(usize) -> Vec4) {
    let gpu = Gpu::default();
    let image = gpu.image(format, [8, 8]).with(&[&vec![0; 3 * block.len()], block].concat());
    let binding = image.sampled(sampler_info(vk::Filter::LINEAR, vk::SamplerAddressMode::CLAMP_TO_EDGE));
    let centers = grid([4, 4], |x, y| vec4(x as f32 + 4.5, y as f32 + 4.5, 0.0, 0.0) / 8.0);
    let results = look_up(&gpu, "sampler2D", binding, "textureLod(t, x.xy, 0.0)", &centers);
    assert_near(&results, &Vec::from_iter((0..16).map(expected)), 2.5 / 255.0);
}

/// Four colours, from red to blue.
fn color_block() -> Vec<u8> {
    pack([(16, 0xf800), (16, 0x001f)].into_iter().chain(counting(2)))
}

fn color(texel: usize, alpha: f32) -> Vec4 {
    let blue = [0.0, 1.0, 1.0 / 3.0, 2.0 / 3.0][texel % 4];
    vec4(1.0 - blue, 0.0, blue, alpha)
}

fn channel_block(first: u32, second: u32) -> Vec<u8> {
    pack([(8, first), (8, second)].into_iter().chain(counting(3)))
}

/// The values of `channel_block(220, 10)`.
fn eight_steps(texel: usize) -> f32 {
    [220.0, 10.0, 190.0, 160.0, 130.0, 100.0, 70.0, 40.0][texel % 8] / 255.0
}

#[test]
fn bc1_has_four_colours_or_three_and_transparency() {
    check(Format::BC1_RGB_UNORM_BLOCK, &color_block(), |texel| color(texel, 1.0));
    let three = pack([(16, 0x001f), (16, 0xf800)].into_iter().chain(counting(2)));
    let colors = [color(1, 1.0), color(0, 1.0), vec4(0.5, 0.0, 0.5, 1.0), Vec4::ZERO];
    check(Format::BC1_RGBA_UNORM_BLOCK, &three, |texel| colors[texel % 4]);
}

#[test]
fn bc2_and_bc3_add_alpha() {
    check(Format::BC2_UNORM_BLOCK, &[pack(counting(4)), color_block()].concat(), |texel| {
        color(texel, texel as f32 / 15.0)
    });
    check(Format::BC3_UNORM_BLOCK, &[channel_block(220, 10), color_block()].concat(), |texel| {
        color(texel, eight_steps(texel))
    });
}

#[test]
fn bc4_and_bc5_hold_separate_channels() {
    let signed = [70.0, -70.0, 50.0, 30.0, 10.0, -10.0, -30.0, -50.0];
    check(Format::BC4_SNORM_BLOCK, &channel_block(70, 256 - 70), |texel| {
        vec4(signed[texel % 8] / 127.0, 0.0, 0.0, 1.0)
    });
    let six_steps = [50.0, 100.0, 60.0, 70.0, 80.0, 90.0, 0.0, 255.0];
    let block = [channel_block(220, 10), channel_block(50, 100)].concat();
    check(Format::BC5_UNORM_BLOCK, &block, |texel| vec4(eight_steps(texel), six_steps[texel % 8] / 255.0, 0.0, 1.0));
}

/// The weights of 4-bit indices in BC6H and BC7, of 64.
const WEIGHTS: [u32; 16] = [0, 4, 9, 13, 17, 21, 26, 30, 34, 38, 43, 47, 51, 55, 60, 64];

/// Counting 4-bit indices, of which the first has no top bit.
fn anchored_indices() -> impl Iterator<Item = (u32, u32)> {
    [(3, 0)].into_iter().chain(counting(4).skip(1))
}

fn interpolate([first, second]: [u32; 2], texel: usize) -> u32 {
    (first * (64 - WEIGHTS[texel]) + second * WEIGHTS[texel] + 32) / 64
}

#[test]
fn bc6h_interpolates_the_bits_of_half_floats() {
    // Mode 3 has one pair of untransformed 10-bit endpoints.
    let endpoints = [[400, 520], [495, 300], [450, 450]];
    let fields = [0, 1].into_iter().flat_map(|end| endpoints.map(|channel| (10, channel[end])));
    let block = pack([(5, 3)].into_iter().chain(fields).chain(anchored_indices()));
    check(Format::BC6H_UFLOAT_BLOCK, &block, |texel| {
        let bits = endpoints.map(|ends| interpolate(ends.map(|end| end * 64 + 32), texel) * 31 / 64);
        glam::Vec3::from(bits.map(|bits| half::f16::from_bits(bits as u16).to_f32())).extend(1.0)
    });
}

#[test]
fn bc7_interpolates_its_endpoints() {
    // Mode 6 has one pair of 7-bit endpoints, each with a shared lowest bit.
    let endpoints = [[0, 127], [100, 20], [64, 64], [127, 5]];
    let fields = endpoints.as_flattened().iter().map(|&end| (7, end));
    let block = pack([(7, 1 << 6)].into_iter().chain(fields).chain([(1, 0), (1, 1)]).chain(anchored_indices()));
    check(Format::BC7_UNORM_BLOCK, &block, |texel| {
        Vec4::from(endpoints.map(|[first, second]| interpolate([first * 2, second * 2 + 1], texel) as f32 / 255.0))
    });
}
