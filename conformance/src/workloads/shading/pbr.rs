//! A game-like frame: a shadow map, then unsorted objects with three mipmapped textures, a sun and point lights.

use ash::vk;
use bytemuck::{Pod, Zeroable};
use glam::camera::rh::proj::vulkan::orthographic;
use glam::camera::rh::view::look_at_mat4;
use glam::{Mat4, Vec3, Vec4, vec3, vec4};
use scoria_tests::{Gpu, Pass, sampler_info};

use super::yard::{EYE, camera, material, objects};
use crate::machine::Demand;
use crate::mesh::Vertex;
use crate::texture::{color_target, depth_target};
use crate::workloads::{Job, Kind, Output, Size, Workload};

pub struct Pbr;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Scene {
    camera: Mat4,
    sun_camera: Mat4,
    eye: Vec4,
    sun: Vec4,
    /// The position and the colour of each point light.
    lights: [[Vec4; 2]; 3],
}

impl Workload for Pbr {
    fn name(&self) -> &'static str {
        "pbr"
    }

    fn kind(&self) -> Kind {
        Kind::Graphics
    }

    fn describe(&self, size: Size) -> String {
        let [width, height] = size.screen();
        format!("Textured PBR scene with shadows, {width}x{height}")
    }

    fn demand(&self, size: Size) -> Demand {
        let triangles = size.pick(24 * 12, 48 * 24) * 2 * 48;
        Demand::streaming(12 * size.pixels()).triangles(2 * triangles).shading(size.pixels(), 1200, 30)
    }

    fn prepare<'g>(&self, gpu: &'g Gpu, size: Size) -> Job<'g> {
        let (scene, objects) = (scene(), objects(gpu, size));
        let shadow_map = (gpu.image(vk::Format::D32_SFLOAT, [size.pick(1024, 2048); 2]))
            .usage(vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT | vk::ImageUsageFlags::SAMPLED)
            .build();
        let shadow_pass = Pass::new(&[shadow_map.cleared_depth(1.0, 0)]);
        let caster = (shadow_pass.depth_pipeline(include_str!("shaders/pbr_shadow.vert")))
            .vertices::<Vertex>(&Vertex::ATTRIBUTES[..1])
            .cull(vk::CullModeFlags::BACK, vk::FrontFace::COUNTER_CLOCKWISE)
            .depth(vk::CompareOp::LESS)
            .depth_bias(4.0, 2.5)
            .build();

        let comparison = sampler_info(vk::Filter::LINEAR, vk::SamplerAddressMode::CLAMP_TO_BORDER)
            .border_color(vk::BorderColor::FLOAT_OPAQUE_WHITE)
            .compare_enable(true)
            .compare_op(vk::CompareOp::LESS_OR_EQUAL);
        let shared = [gpu.buffer(&[scene]).uniform(), shadow_map.sampled(comparison)];
        let materials = [0, 1, 2, 3].map(|index| [&shared[..], &material(gpu, index, size.pick(256, 512))].concat());
        let sets = materials.each_ref().map(|bindings| gpu.descriptor_set(bindings));
        let target = color_target(gpu, vk::Format::R8G8B8A8_SRGB, size.screen());
        let depth = depth_target(gpu, size.screen());
        let pass = Pass::new(&[target.cleared([0.3f32, 0.45, 0.7, 1.0]), depth.cleared_depth(1.0, 0).discarded()]);
        let shader = (pass.pipeline(include_str!("shaders/pbr.vert"), include_str!("shaders/pbr.frag")))
            .vertices::<Vertex>(&Vertex::ATTRIBUTES)
            .bindings(&materials[0])
            .cull(vk::CullModeFlags::BACK, vk::FrontFace::COUNTER_CLOCKWISE)
            .depth(vk::CompareOp::LESS)
            .build();

        let frame = gpu.record(|commands| {
            commands
                .pass(&shadow_pass, |commands| {
                    objects.iter().fold(commands.bind(&caster), |commands, object| {
                        object.mesh.draw(commands.push(scene.sun_camera * object.model))
                    })
                })
                .pass(&pass, |commands| {
                    objects.iter().fold(commands.bind(&shader), |commands, object| {
                        object.mesh.draw(commands.bind_set(&sets[object.material], &[]).push(object.model))
                    })
                })
        });
        Job { frame: frame.into(), output: Output::Picture(target) }
    }
}

fn scene() -> Scene {
    let sun = vec3(0.6, 0.7, 0.4).normalize();
    Scene {
        camera: camera(),
        sun_camera: orthographic(-16.0, 16.0, -16.0, 16.0, 1.0, 100.0) * look_at_mat4(sun * 50.0, Vec3::ZERO, Vec3::Y),
        eye: EYE.extend(1.0),
        sun: sun.extend(0.0),
        lights: [
            [vec4(-5.0, 3.5, 4.0, 1.0), vec4(14.0, 6.0, 2.0, 0.0)],
            [vec4(5.0, 3.5, 2.0, 1.0), vec4(2.0, 7.0, 14.0, 0.0)],
            [vec4(0.0, 4.0, -4.0, 1.0), vec4(5.0, 14.0, 5.0, 0.0)],
        ],
    }
}
