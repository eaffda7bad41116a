//! A height map, drawn a row at a time as patches that are tessellated by their distance from the eye.

use ash::vk;
use glam::camera::rh::{proj::vulkan::perspective, view::look_at_mat4};
use glam::{Vec2, Vec3, vec2, vec3};
use scoria_tests::{Gpu, Pass, sampler_info};

use crate::machine::Demand;
use crate::texture::{color_target, depth_target, paint, waves};
use crate::workloads::{Job, Kind, Needs, Output, Size, Workload};

pub struct Terrain;

/// The terrain is a square of patches with this side.
fn side(size: Size) -> u32 {
    size.pick(16, 48)
}

impl Workload for Terrain {
    fn name(&self) -> &'static str {
        "terrain"
    }

    fn kind(&self) -> Kind {
        Kind::Graphics
    }

    fn describe(&self, size: Size) -> String {
        let [width, height] = size.screen();
        format!("{} tessellated patches, {width}x{height}", side(size).pow(2))
    }

    fn demand(&self, size: Size) -> Demand {
        let triangles = u64::from(side(size).pow(2)) * 400;
        let displaced = Demand::streaming(4 * size.pixels()).triangles(triangles).shading(triangles / 2, 150, 6);
        displaced.shading(size.pixels() * 3 / 4, 90, 2)
    }

    fn needs(&self) -> Needs {
        Needs { tessellation: true, ..Needs::default() }
    }

    fn prepare<'g>(&self, gpu: &'g Gpu, size: Size) -> Job<'g> {
        let side = side(size);
        let corners = Vec::from_iter((0..side * side).flat_map(|patch| {
            let first = vec2((patch % side) as f32, (patch / side) as f32);
            [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE].map(|corner| (first + corner) / side as f32)
        }));
        let map = paint(gpu.image(vk::Format::R8G8B8A8_UNORM, [1024; 2]), |at| {
            let height = 0.8 * waves(at, 3) + 0.2 * waves(at, 11);
            vec3(0.3 + 0.5 * height, 0.55, 0.25 + 0.3 * height * height).extend(height)
        });
        let eye = vec3(0.0, 7.0, 26.0);
        let camera = perspective(0.9, 16.0 / 9.0, 0.5, 100.0) * look_at_mat4(eye, Vec3::Z * 8.0, Vec3::Y);

        let target = color_target(gpu, vk::Format::R8G8B8A8_UNORM, size.screen());
        let depth = depth_target(gpu, size.screen());
        let pass = Pass::new(&[target.cleared([0.5f32, 0.6, 0.8, 1.0]), depth.cleared_depth(1.0, 0).discarded()]);
        let pipeline = (pass.pipeline(include_str!("shaders/terrain.vert"), include_str!("shaders/terrain.frag")))
            .stage(vk::ShaderStageFlags::TESSELLATION_CONTROL, include_str!("shaders/terrain.tesc"))
            .stage(vk::ShaderStageFlags::TESSELLATION_EVALUATION, include_str!("shaders/terrain.tese"))
            .patches(4)
            .vertices::<Vec2>(&[(vk::Format::R32G32_SFLOAT, 0)])
            .bindings(&[map.sampled(sampler_info(vk::Filter::LINEAR, vk::SamplerAddressMode::CLAMP_TO_EDGE))])
            .depth(vk::CompareOp::LESS)
            .build();
        let (vertices, scene) = (gpu.buffer(&corners), [camera.x_axis, camera.y_axis, camera.z_axis, camera.w_axis]);
        let frame = gpu.record(|commands| {
            commands.pass(&pass, |commands| {
                let bound = commands.bind(&pipeline).push([scene, [eye.extend(1.0); 4]]).vertices(&vertices);
                (0..side).fold(bound, |commands, row| commands.draw(side * 4, 1, row * side * 4, 0))
            })
        });
        Job { frame: frame.into(), output: Output::Picture(target) }
    }
}
