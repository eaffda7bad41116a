//! A crowd in one instanced draw: each vertex blends four bones, from a palette for each instance.

use ash::vk;
use glam::camera::rh::{proj::vulkan::perspective, view::look_at_mat4};
use glam::{Mat4, Vec3, vec3};
use scoria_tests::{Gpu, Pass, Random, sampler_info};

use crate::machine::Demand;
use crate::mesh::{Mesh, Vertex};
use crate::texture::{color_target, depth_target, paint, waves};
use crate::workloads::{Job, Kind, Output, Size, Workload};

pub struct Skinning;

const BONES: usize = 24;

/// The crowd is a square with this side.
fn side(size: Size) -> u32 {
    size.pick(7, 20)
}

impl Workload for Skinning {
    fn name(&self) -> &'static str {
        "skinning"
    }

    fn kind(&self) -> Kind {
        Kind::Graphics
    }

    fn describe(&self, size: Size) -> String {
        let [width, height] = size.screen();
        format!("{} skinned instances, {width}x{height}", side(size).pow(2))
    }

    fn demand(&self, size: Size) -> Demand {
        let vertices = u64::from(side(size).pow(2)) * 21 * 33;
        let skinned = Demand::streaming(4 * size.pixels()).triangles(2 * vertices).shading(vertices, 180, 8);
        skinned.shading(size.pixels() / 2, 140, 4)
    }

    fn prepare<'g>(&self, gpu: &'g Gpu, size: Size) -> Job<'g> {
        let (body, side) = (Mesh::sphere(gpu, [20, 32]), side(size));
        let influences = gpu.buffer(&Vec::from_iter(body.positions().into_iter().map(influence)));
        let mut random = Random(12);
        let palettes = Vec::from_iter((0..side * side).flat_map(|index| {
            let place = vec3((index % side) as f32, 0.0, (index / side) as f32) - vec3(0.5, 0.0, 0.5) * side as f32;
            pose(place * 1.2, random.between(0.0, 6.0))
        }));
        let eye = vec3(0.0, 0.55, 0.95) * side as f32;
        let camera = perspective(0.8, 16.0 / 9.0, 0.5, 100.0) * look_at_mat4(eye, Vec3::ZERO, Vec3::Y);
        let skin = paint(gpu.image(vk::Format::R8G8B8A8_UNORM, [256; 2]).mipmapped(), |at| {
            vec3(0.9, 0.4 + 0.4 * waves(at, 3), 0.3).extend(1.0)
        });

        let target = color_target(gpu, vk::Format::R8G8B8A8_UNORM, size.screen());
        let depth = depth_target(gpu, size.screen());
        let pass = Pass::new(&[target.cleared([0.3f32, 0.3, 0.25, 1.0]), depth.cleared_depth(1.0, 0).discarded()]);
        let sampler = sampler_info(vk::Filter::LINEAR, vk::SamplerAddressMode::REPEAT);
        let pipeline = (pass.pipeline(include_str!("shaders/skinning.vert"), include_str!("shaders/skinning.frag")))
            .vertices::<Vertex>(&Vertex::ATTRIBUTES)
            .vertices::<[[u8; 4]; 2]>(&[(vk::Format::R8G8B8A8_UINT, 0), (vk::Format::R8G8B8A8_UNORM, 4)])
            .bindings(&[gpu.buffer(&palettes).storage(), skin.sampled(sampler)])
            .cull(vk::CullModeFlags::BACK, vk::FrontFace::COUNTER_CLOCKWISE)
            .depth(vk::CompareOp::LESS)
            .build();
        let frame = gpu.record(|commands| {
            commands.pass(&pass, |commands| {
                let bound = body.bind(commands.bind(&pipeline).push(camera));
                body.draw_bound(bound.vertex_buffers(1, &[influences.handle], &[0]), side * side)
            })
        });
        Job { frame: frame.into(), output: Output::Picture(target) }
    }
}

/// The four bones nearest to a point of the body, and their weights on a cubic B-spline.
fn influence(position: Vec3) -> [[u8; 4]; 2] {
    let along = (position.y * 0.499 + 0.5) * (BONES - 3) as f32;
    let spline = |near: f32| [(1.0 - near).powi(3) / 6.0, (3.0 * near.powi(3) - 6.0 * near * near + 4.0) / 6.0];
    let ([first, second], [fourth, _]) = (spline(along.fract()), spline(1.0 - along.fract()));
    let [first, second, fourth] = [first, second, fourth].map(|weight| (weight * 255.0) as u8);
    [[0, 1, 2, 3].map(|step| along as u8 + step), [first, second, 255 - first - second - fourth, fourth]]
}

/// A body that is stretched upright and sways.
fn pose(place: Vec3, phase: f32) -> [Mat4; BONES] {
    std::array::from_fn(|bone| {
        let sway = (phase + bone as f32 * 0.3).sin();
        Mat4::from_translation(place + Vec3::X * sway * 0.15)
            * Mat4::from_rotation_y(sway * 0.5)
            * Mat4::from_scale(vec3(0.35, 1.0, 0.35))
    })
}
