//! A landscape of instanced cubes with a nearest-filtered atlas and fog.

use ash::vk;
use glam::camera::rh::{proj::vulkan::perspective, view::look_at_mat4};
use glam::{Vec3, vec2, vec3};
use scoria_tests::{Gpu, Pass, sampler_info};

use crate::machine::Demand;
use crate::texture::{color_target, depth_target, paint, waves};
use crate::workloads::{Job, Kind, Output, Size, Workload};

pub struct Voxels;

/// In cubes.
fn side(size: Size) -> u32 {
    size.pick(48, 144)
}

impl Workload for Voxels {
    fn name(&self) -> &'static str {
        "voxels"
    }

    fn kind(&self) -> Kind {
        Kind::Graphics
    }

    fn describe(&self, size: Size) -> String {
        let [width, height] = size.screen();
        format!("{} instanced cubes, {width}x{height}", side(size).pow(2))
    }

    fn demand(&self, size: Size) -> Demand {
        Demand::streaming(8 * size.pixels()).triangles(12 * u64::from(side(size).pow(2))).shading(size.pixels(), 70, 1)
    }

    fn prepare<'g>(&self, gpu: &'g Gpu, size: Size) -> Job<'g> {
        let side = side(size);
        let cube = |index: u32| {
            let place = vec2((index % side) as f32, (index / side) as f32);
            let height = (6.0 * waves(place / 96.0, 2)).floor();
            [place.x - side as f32 / 2.0, height, -place.y, height % 4.0]
        };
        let cubes = gpu.buffer(&Vec::from_iter((0..side * side).map(cube)));
        let atlas = paint(gpu.image(vk::Format::R8G8B8A8_UNORM, [64; 2]), |at| {
            (vec3(0.35 + 0.4 * at.x, 0.7 - 0.3 * at.y, 0.3) * (0.85 + 0.15 * waves(at, 4))).extend(1.0)
        });
        let target = color_target(gpu, vk::Format::R8G8B8A8_UNORM, size.screen());
        let pass = Pass::new(&[
            target.cleared([0.6f32, 0.7, 0.8, 1.0]),
            depth_target(gpu, size.screen()).cleared_depth(1.0, 0),
        ]);
        let pipeline = (pass.pipeline(include_str!("shaders/voxels.vert"), include_str!("shaders/voxels.frag")))
            .vertex_buffer(
                size_of::<[f32; 4]>(),
                vk::VertexInputRate::INSTANCE,
                &[(vk::Format::R32G32B32A32_SFLOAT, 0)],
            )
            .bindings(&[atlas.sampled(sampler_info(vk::Filter::NEAREST, vk::SamplerAddressMode::REPEAT))])
            .cull(vk::CullModeFlags::BACK, vk::FrontFace::COUNTER_CLOCKWISE)
            .depth(vk::CompareOp::LESS)
            .build();
        let camera = perspective(1.0, 16.0 / 9.0, 0.5, 200.0)
            * look_at_mat4(vec3(0.3, 16.0, -2.0), vec3(3.0, 0.0, -24.0), Vec3::Y);
        let frame = gpu.record(|commands| {
            commands.pass(&pass, |commands| {
                commands.bind(&pipeline).push(camera).vertices(&cubes).draw(36, side * side, 0, 0)
            })
        });
        Job { frame: frame.into(), output: Output::Picture(target) }
    }
}
