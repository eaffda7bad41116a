//! Procedural textures and render targets.

use std::f32::consts::TAU;

use ash::vk;
use glam::{Vec2, Vec4, vec2};
use scoria_tests::{Gpu, Image, ImageBuilder};

/// A smooth pattern from 0 to 1 that tiles the unit square, with about `frequency` features each way.
pub fn waves(at: Vec2, frequency: u32) -> f32 {
    let phase = at * TAU * frequency as f32;
    0.5 + 0.5 * (phase.x + phase.y.sin()).sin() * (phase.y + (2.0 * phase.x).cos()).cos()
}

/// Builds a square RGBA8 texture from the colour at each point of the unit square, and fills any mip levels.
pub fn paint<'g>(image: ImageBuilder<'g>, color: impl Fn(Vec2) -> Vec4) -> Image<'g> {
    let image = image.usage(vk::ImageUsageFlags::SAMPLED).build();
    let size = image.info.extent.width;
    let texels: Vec<_> = (0..size * size)
        .map(|index| color((vec2((index % size) as f32, (index / size) as f32) + 0.5) / size as f32))
        .map(|color| color.to_array().map(|channel| (channel * 255.0 + 0.5) as u8))
        .collect();
    image.write(0, &texels);
    image.generate_mipmaps();
    image
}

pub fn color_target(gpu: &Gpu, format: vk::Format, extent: [u32; 2]) -> Image<'_> {
    gpu.image(format, extent).usage(vk::ImageUsageFlags::COLOR_ATTACHMENT).build()
}

pub fn depth_target(gpu: &Gpu, extent: [u32; 2]) -> Image<'_> {
    gpu.image(vk::Format::D32_SFLOAT, extent).usage(vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT).build()
}
