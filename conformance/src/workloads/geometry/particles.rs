//! Particles: a compute shader places them, and each is drawn as a soft, additive sprite.

use ash::vk;
use glam::{Vec3, Vec4};
use scoria_tests::{ALPHA_BLEND, Gpu, Pass, Random, sampler_info};

use crate::machine::Demand;
use crate::texture::{color_target, paint};
use crate::workloads::{Job, Kind, Output, Size, Workload};

pub struct Particles;

const GROUP_SIZE: u32 = 64;

fn count(size: Size) -> u32 {
    size.pick(1 << 13, 1 << 16)
}

impl Workload for Particles {
    fn name(&self) -> &'static str {
        "particles"
    }

    fn kind(&self) -> Kind {
        Kind::Graphics
    }

    fn describe(&self, size: Size) -> String {
        let [width, height] = size.screen();
        format!("{} additive sprites, {width}x{height}", count(size))
    }

    fn demand(&self, size: Size) -> Demand {
        let count = u64::from(count(size));
        Demand::streaming(4 * size.pixels() + 32 * count).triangles(2 * count).shading(count * 100, 80, 2)
    }

    fn prepare<'g>(&self, gpu: &'g Gpu, size: Size) -> Job<'g> {
        let seeds = gpu.buffer(&Random(26).floats(4 * count(size) as usize, 0.0, 1.0));
        let sprites = gpu.zeroed::<Vec4>(count(size) as usize);
        let emitter =
            gpu.compute(include_str!("shaders/particles.comp"), &[seeds.storage(), sprites.storage()]).build();
        let glow = paint(gpu.image(vk::Format::R8G8B8A8_UNORM, [16; 2]), |at| {
            Vec3::ONE.extend((1.0 - 2.0 * (at - 0.5).length()).max(0.0))
        });

        let target = color_target(gpu, vk::Format::R8G8B8A8_UNORM, size.screen());
        let pass = Pass::new(&[target.cleared([0.0f32, 0.0, 0.05, 1.0])]);
        let pipeline = (pass.pipeline(include_str!("shaders/particles.vert"), include_str!("shaders/particles.frag")))
            .vertex_buffer(size_of::<Vec4>(), vk::VertexInputRate::INSTANCE, &[(vk::Format::R32G32B32A32_SFLOAT, 0)])
            .topology(vk::PrimitiveTopology::TRIANGLE_STRIP)
            .bindings(&[glow.sampled(sampler_info(vk::Filter::LINEAR, vk::SamplerAddressMode::CLAMP_TO_EDGE))])
            .blend(ALPHA_BLEND.dst_color_blend_factor(vk::BlendFactor::ONE))
            .build();
        let pixel = size.screen().map(|side| 2.0 / side as f32);
        let frame = gpu.record(|commands| {
            let placed = commands.bind(&emitter).dispatch(count(size) / GROUP_SIZE, 1, 1).barrier();
            placed.pass(&pass, |commands| {
                commands.bind(&pipeline).push(pixel).vertices(&sprites).draw(4, count(size), 0, 0)
            })
        });
        Job { frame: frame.into(), output: Output::Picture(target) }
    }
}
