//! Volume rendering: rays step through a 3D texture of densities and look up a colour for each.

use ash::vk;
use glam::{UVec3, Vec3};
use scoria_tests::{Gpu, Pass, sampler_info};

use crate::machine::Demand;
use crate::texture::color_target;
use crate::workloads::{Job, Kind, Output, Size, Workload};

pub struct Volume;

const SIDE: u32 = 128;
const STEPS: u64 = 96;

fn screen(size: Size) -> u32 {
    size.pick(128, 512)
}

impl Workload for Volume {
    fn name(&self) -> &'static str {
        "volume"
    }

    fn kind(&self) -> Kind {
        Kind::Graphics
    }

    fn describe(&self, size: Size) -> String {
        format!("Rays through {SIDE}³ voxels, {0}x{0}", screen(size))
    }

    fn demand(&self, size: Size) -> Demand {
        Demand::streaming(SIDE.pow(3).into()).shading(u64::from(screen(size).pow(2)) * STEPS, 100, 5)
    }

    fn prepare<'g>(&self, gpu: &'g Gpu, size: Size) -> Job<'g> {
        let density = |index: u32| {
            let at = (UVec3::new(index, index / SIDE, index / (SIDE * SIDE)) % SIDE).as_vec3() / SIDE as f32 - 0.5;
            ((1.0 - 2.0 * at.length()) * (200.0 + 18.0 * (at * 24.0).map(f32::sin).dot(Vec3::ONE))) as u8
        };
        let voxels = gpu.image(vk::Format::R8_UNORM, [SIDE; 2]).volume(SIDE).usage(vk::ImageUsageFlags::SAMPLED);
        let voxels = voxels.with(&Vec::from_iter((0..SIDE.pow(3)).map(density)));
        let palette =
            gpu.image(vk::Format::R8G8B8A8_UNORM, [256, 1]).one_dimensional().usage(vk::ImageUsageFlags::SAMPLED);
        let palette = palette.with(&Vec::from_iter((0..=255u8).map(|level| [level, 128, 255 - level, level / 8])));
        let sampler = sampler_info(vk::Filter::LINEAR, vk::SamplerAddressMode::CLAMP_TO_EDGE);

        let target = color_target(gpu, vk::Format::R8G8B8A8_UNORM, [screen(size); 2]);
        let pass = Pass::new(&[target.overwritten()]);
        let pipeline = (pass.pipeline(include_str!("shaders/screen.vert"), include_str!("shaders/volume.frag")))
            .bindings(&[voxels.sampled(sampler), palette.sampled(sampler)])
            .build();
        let frame = gpu.record(|commands| commands.pass(&pass, |commands| commands.bind(&pipeline).draw(3, 1, 0, 0)));
        Job { frame: frame.into(), output: Output::Picture(target) }
    }
}
