//! Instanced cards of leaves, cut out by `discard`, in front of a cube-mapped sky.

use ash::vk;
use glam::camera::rh::{proj::vulkan::perspective, view::look_at_mat4};
use glam::{Vec3, Vec4, vec3, vec4};
use scoria_tests::{Gpu, Pass, Random, sampler_info};

use crate::machine::Demand;
use crate::texture::{color_target, depth_target, paint, waves};
use crate::workloads::{Job, Kind, Output, Size, Workload};

pub struct Foliage;

const CARDS: u32 = 3000;
const SKY_SIDE: u32 = 256;

impl Workload for Foliage {
    fn name(&self) -> &'static str {
        "foliage"
    }

    fn kind(&self) -> Kind {
        Kind::Graphics
    }

    fn describe(&self, size: Size) -> String {
        let [width, height] = size.screen();
        format!("{CARDS} cut-out cards and a sky, {width}x{height}")
    }

    fn demand(&self, size: Size) -> Demand {
        Demand::streaming(4 * size.pixels()).shading(2 * size.pixels(), 120, 4).shading(size.pixels() / 2, 100, 2)
    }

    fn prepare<'g>(&self, gpu: &'g Gpu, size: Size) -> Job<'g> {
        let leaves = paint(gpu.image(vk::Format::R8G8B8A8_UNORM, [256; 2]).mipmapped(), |at| {
            vec4(0.35, 0.5 + 0.08 * waves(at, 6), 0.35, (1.3 - 2.0 * (at - 0.5).length()) * (0.4 + waves(at, 2)))
        });
        let shade = |index: u32| [100, 130, 110 + (index / SKY_SIDE % SKY_SIDE / 8) as u8, 255u8];
        let sky = gpu.image(vk::Format::R8G8B8A8_UNORM, [SKY_SIDE; 2]).cube().usage(vk::ImageUsageFlags::SAMPLED);
        let sky = sky.with(&Vec::from_iter((0..6 * SKY_SIDE * SKY_SIDE).map(shade)));
        let sampler = sampler_info(vk::Filter::LINEAR, vk::SamplerAddressMode::CLAMP_TO_EDGE);
        let mut random = Random(23);
        let mut between = |low, high| random.between(low, high);
        let cards = (0..CARDS).map(|_| vec4(between(-30.0, 30.0), 0.0, between(-40.0, 4.0), between(0.0, 3.0)));
        let cards = gpu.buffer(&Vec::from_iter(cards));
        let eye = vec3(0.0, 3.0, 9.0);
        let camera = perspective(0.9, 16.0 / 9.0, 0.5, 100.0) * look_at_mat4(eye, Vec3::Y, Vec3::Y);

        let target = color_target(gpu, vk::Format::R8G8B8A8_UNORM, size.screen());
        let pass =
            Pass::new(&[target.overwritten(), depth_target(gpu, size.screen()).cleared_depth(1.0, 0).discarded()]);
        let plants = (pass.pipeline(include_str!("shaders/foliage.vert"), include_str!("shaders/foliage.frag")))
            .vertex_buffer(size_of::<Vec4>(), vk::VertexInputRate::INSTANCE, &[(vk::Format::R32G32B32A32_SFLOAT, 0)])
            .topology(vk::PrimitiveTopology::TRIANGLE_STRIP)
            .bindings(&[leaves.sampled(sampler)])
            .depth(vk::CompareOp::LESS)
            .build();
        let backdrop = (pass.pipeline(include_str!("shaders/sky.vert"), include_str!("shaders/sky.frag")))
            .bindings(&[sky.sampled(sampler)])
            .depth(vk::CompareOp::LESS_OR_EQUAL)
            .depth_read_only()
            .build();
        let frame = gpu.record(|commands| {
            commands.pass(&pass, |commands| {
                let planted = commands.bind(&plants).push(camera).vertices(&cards).draw(4, CARDS, 0, 0);
                planted.bind(&backdrop).push(camera.inverse()).draw(3, 1, 0, 0)
            })
        });
        Job { frame: frame.into(), output: Output::Picture(target) }
    }
}
