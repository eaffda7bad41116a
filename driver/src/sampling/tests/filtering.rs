//! Filtered values, against the specification's formulas worked out on the host.

use std::sync::Arc;

use ash::vk::{self, Filter, Format as F, SamplerAddressMode as Mode};
use bytemuck::Pod;
use scoria_translate::Operand::{self, Coord, GradX, GradY, Lod, Offset, Reference};
use scoria_translate::{Dimension, ImageAction};

use super::{LANES, Row, floats, ints, run};
use crate::image::fixture::{device, image, info, view};
use crate::{Descriptor, Device, ImageInfo, ImageView, Sampler, SamplerInfo};

const MODES: [Mode; 5] =
    [Mode::REPEAT, Mode::MIRRORED_REPEAT, Mode::CLAMP_TO_EDGE, Mode::CLAMP_TO_BORDER, Mode::MIRROR_CLAMP_TO_EDGE];

struct Scene {
    device: Arc<Device>,
    view: Arc<ImageView>,
}

impl Scene {
    fn new<T: Pod>(info: ImageInfo, texels: &[T]) -> Self {
        let device = device();
        Self { view: view(&device, &image(&device, info, texels), info.format.vk), device }
    }

    fn run(
        &self,
        sampler: SamplerInfo,
        action: ImageAction,
        dimension: Dimension,
        operands: &[(Operand, Row)],
    ) -> [[f32; 4]; LANES] {
        let sampler = Sampler::new(&self.device, &sampler).unwrap();
        bytemuck::cast(run(
            &self.device,
            &[Descriptor::image(Some(&self.view), Some(&sampler))],
            action,
            dimension,
            operands,
        ))
    }

    fn red(&self, sampler: SamplerInfo, dimension: Dimension, operands: &[(Operand, Row)]) -> [f32; LANES] {
        self.run(sampler, ImageAction::Sample, dimension, operands).map(|color| color[0])
    }
}

fn sampler(filter: Filter, mode: Mode) -> SamplerInfo {
    SamplerInfo {
        mag_filter: filter,
        min_filter: filter,
        mipmap_mode: vk::SamplerMipmapMode::LINEAR,
        address_modes: [mode; 3],
        max_lod: vk::LOD_CLAMP_NONE,
        border_color: vk::BorderColor::FLOAT_OPAQUE_WHITE,
        ..SamplerInfo::default()
    }
}

#[track_caller]
fn assert_near(found: [f32; LANES], tolerance: f32, expected: impl Fn(usize) -> f32) {
    let expected: [f32; LANES] = std::array::from_fn(expected);
    assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance), "{found:?} is not {expected:?}");
}

/// Nothing for the border.
fn wrap(mode: Mode, index: i32, size: i32) -> Option<i32> {
    let mirror = |n: i32| if n >= 0 { n } else { -(1 + n) };
    match mode {
        Mode::REPEAT => Some(index.rem_euclid(size)),
        Mode::MIRRORED_REPEAT => Some(size - 1 - mirror(index.rem_euclid(2 * size) - size)),
        Mode::CLAMP_TO_EDGE => Some(index.clamp(0, size - 1)),
        Mode::CLAMP_TO_BORDER => (0..size).contains(&index).then_some(index),
        _ => Some(mirror(index).min(size - 1)),
    }
}

#[test]
fn address_modes_and_offsets_follow_the_specification() {
    let bytes: Vec<u8> = (0..15u8).map(|index| index.wrapping_mul(73)).collect();
    let values: Vec<f32> = bytes.iter().map(|&byte| f32::from(byte) / 255.0).collect();
    let position = |lane: usize| [lane as f32 * 0.277 - 1.43, 2.31 - (lane * 7 % 16) as f32 * 0.219];
    for scene in [Scene::new(info(F::R8_UNORM, 5, 3), &bytes), Scene::new(info(F::R32_SFLOAT, 5, 3), &values)] {
        for (mode, offset) in MODES.into_iter().flat_map(|mode| [(mode, 0), (mode, -7)]) {
            let mut operands =
                [0, 1].map(|axis| (Coord(axis), floats(|lane| position(lane)[usize::from(axis)]))).to_vec();
            operands.extend((offset != 0).then_some((Offset(0), ints(|_| offset))));
            let texel = |x: f32, y: f32| {
                let indices = wrap(mode, x.floor() as i32 + offset, 5).zip(wrap(mode, y.floor() as i32, 3));
                indices.map_or(1.0, |(x, y)| values[(y * 5 + x) as usize])
            };
            let in_texels = |lane: usize| (position(lane)[0] * 5.0, position(lane)[1] * 3.0);
            let nearest = scene.red(sampler(Filter::NEAREST, mode), Dimension::D2, &operands);
            assert_near(nearest, 1e-6, |lane| texel(in_texels(lane).0, in_texels(lane).1));
            assert_near(scene.red(sampler(Filter::LINEAR, mode), Dimension::D2, &operands), 1.0 / 255.0, |lane| {
                let (x, y) = (in_texels(lane).0 - 0.5, in_texels(lane).1 - 0.5);
                let (right, down) = (x - x.floor(), y - y.floor());
                let row = |y: f32| texel(x, y) * (1.0 - right) + texel(x + 1.0, y) * right;
                row(y) * (1.0 - down) + row(y + 1.0) * down
            });
        }
    }
}

#[test]
fn a_quarter_of_the_way_from_red_to_green_gives_the_nearest_bytes() {
    let scene = Scene::new(info(F::R8G8B8A8_UNORM, 2, 1), &[[255u8, 0, 0, 255], [0, 255, 0, 255]]);
    let operands = [(Coord(0), floats(|_| 0.375)), (Coord(1), floats(|lane| lane as f32 * 0.07))];
    let colors = scene.run(sampler(Filter::LINEAR, Mode::REPEAT), ImageAction::Sample, Dimension::D2, &operands);
    assert_eq!(colors.map(|color| color.map(|value| (value * 255.0).round())), [[191.0, 64.0, 0.0, 255.0]; LANES]);
}

#[test]
fn no_coordinate_leaves_the_image() {
    let wild = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, f32::MAX, f32::MIN, 3e9, -3e9, -1e-30];
    let row = |stride: usize| floats(|lane| wild[(lane * stride + lane / 8) % 8]);
    let flat = ImageInfo { levels: 3, ..info(F::R8_UNORM, 4, 4) };
    let volume = ImageInfo { image_type: vk::ImageType::TYPE_3D, extent: flat.extent.depth(4), ..flat };
    for (info, dimension) in [(volume, Dimension::D3), (ImageInfo { layers: 6, ..flat }, Dimension::Cube)] {
        // Everything around the texels is zero, so a stray read that does not crash still shows.
        let scene = Scene::new(info, &[255u8; 126]);
        for mode in MODES {
            let offsets = (Offset(0), ints(|lane| [i32::MIN, i32::MAX][lane % 2]));
            let operands = [(Coord(0), row(1)), (Coord(1), row(3)), (Coord(2), row(5)), (Lod, row(7)), offsets];
            assert_near(scene.red(sampler(Filter::LINEAR, mode), dimension, &operands), 1e-6, |_| 1.0);
        }
    }
}

/// Each texel holds the number of its level.
fn numbered_levels() -> Scene {
    let texels: Vec<f32> = (0..5).flat_map(|level| vec![level as f32; 256 >> (2 * level)]).collect();
    Scene::new(ImageInfo { levels: 5, ..info(F::R32_SFLOAT, 16, 16) }, &texels)
}

#[test]
fn each_quad_finds_its_own_level() {
    let step = |lane: usize| [0.3f32, 1.0, 2.9, 40.0][lane / 4];
    let operands = [0, 1].map(|axis| (Coord(axis), floats(|lane| (lane >> axis & 1) as f32 * step(lane) / 16.0)));
    let blended = SamplerInfo { lod_bias: 0.5, ..sampler(Filter::LINEAR, Mode::REPEAT) };
    let level = |lane: usize| (step(lane).log2() + 0.5).clamp(0.0, 4.0);
    assert_near(numbered_levels().red(blended, Dimension::D2, &operands), 0.004, level);
    let nearest = SamplerInfo { mipmap_mode: vk::SamplerMipmapMode::NEAREST, max_lod: 3.0, ..blended };
    assert_near(numbered_levels().red(nearest, Dimension::D2, &operands), 0.0, |lane| [0.0, 0.0, 2.0, 3.0][lane / 4]);
}

#[test]
fn anisotropy_keeps_the_level_of_the_shorter_side() {
    let length = |lane: usize| 2.0 + lane as f32 * 2.0;
    let operands = [(GradX(0), floats(|lane| length(lane) / 16.0)), (GradY(1), floats(|_| 2.0 / 16.0))];
    for filter in [Filter::LINEAR, Filter::NEAREST] {
        let sampler = SamplerInfo { max_anisotropy: Some(4.0), ..sampler(filter, Mode::REPEAT) };
        assert_near(numbered_levels().red(sampler, Dimension::D2, &operands), 0.004, |lane| {
            (length(lane) / 4.0).max(2.0).log2()
        });
    }
}

#[test]
fn cubes_blend_across_edges_and_corners() {
    let faces = [1.0f32, 2.0, 4.0, 8.0, 16.0, 32.0];
    let scene = Scene::new(ImageInfo { layers: 6, ..info(F::R32_SFLOAT, 2, 2) }, &faces.map(|face| [face; 4]));
    for first in [0, 10] {
        // Toward the faces, edges and corners: every vector of -1, 0 and 1 but the null one.
        let direction = |lane: usize| [1, 3, 9].map(|place| ((first + lane + 14) / place % 3) as f32 - 1.0);
        let operands = [0, 1, 2].map(|axis| (Coord(axis), floats(|lane| direction(lane)[usize::from(axis)])));
        assert_near(scene.red(sampler(Filter::LINEAR, Mode::REPEAT), Dimension::Cube, &operands), 1e-5, |lane| {
            let touched = direction(lane).into_iter().enumerate().filter(|&(_, along)| along != 0.0);
            let touched: Vec<f32> = touched.map(|(axis, along)| faces[2 * axis + usize::from(along < 0.0)]).collect();
            touched.iter().sum::<f32>() / touched.len() as f32
        });
    }
}

#[test]
fn depths_are_compared_before_they_are_blended_or_gathered() {
    let scene = Scene::new(info(F::D16_UNORM, 2, 2), &[0x1000u16, 0x5000, 0x9000, 0xd000]);
    let sampler = SamplerInfo { compare: Some(vk::CompareOp::LESS), ..sampler(Filter::LINEAR, Mode::CLAMP_TO_EDGE) };
    let operands =
        [(Coord(0), floats(|_| 0.5)), (Coord(1), floats(|_| 0.5)), (Reference, floats(|lane| (lane % 4) as f32 / 4.0))];
    assert_near(scene.red(sampler, Dimension::D2, &operands), 0.0, |lane| 1.0 - (lane % 4) as f32 / 4.0);
    assert_eq!(scene.run(sampler, ImageAction::Gather(0), Dimension::D2, &operands)[1], [1.0, 1.0, 1.0, 0.0]);
}

#[test]
fn a_minimum_or_maximum_ignores_texels_without_weight() {
    let scene = Scene::new(info(F::R8_UNORM, 3, 1), &[102u8, 51, 255]);
    // On the first texel, between the first two, on the second, and between the last two.
    let operands = [(Coord(0), floats(|lane| (lane % 4 + 1) as f32 / 6.0))];
    let reductions =
        [(vk::SamplerReductionMode::MIN, [0.4, 0.2, 0.2, 0.2]), (vk::SamplerReductionMode::MAX, [0.4, 0.4, 0.2, 1.0])];
    for (reduction, expected) in reductions {
        let sampler = SamplerInfo { reduction, ..sampler(Filter::LINEAR, Mode::CLAMP_TO_EDGE) };
        assert_near(scene.red(sampler, Dimension::D2, &operands), 1e-6, |lane| expected[lane % 4]);
    }
}
