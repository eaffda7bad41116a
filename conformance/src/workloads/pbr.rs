//! A game-like frame: a shadow map, then unsorted objects with three mipmapped textures, a sun and point lights.

use ash::vk;
use bytemuck::{Pod, Zeroable};
use glam::camera::rh::proj::vulkan::{orthographic, perspective};
use glam::camera::rh::view::look_at_mat4;
use glam::{EulerRot, Mat4, Quat, Vec2, Vec3, Vec4, vec3, vec4};
use scoria_tests::{Binding, Gpu, Pass, Random, sampler_info};

use super::{Job, Kind, Output, Size, Workload};
use crate::mesh::{Mesh, Vertex};
use crate::texture::{color_target, depth_target, paint, waves};

pub struct Pbr;

const COLUMNS: usize = 8;
const ROWS: usize = 6;
/// The base colour and metalness of each material. The first is the ground's.
const MATERIALS: [(Vec3, f32); 4] =
    [(vec3(0.7, 0.65, 0.55), 0.0), (vec3(0.9, 0.3, 0.2), 0.0), (vec3(1.0, 0.85, 0.5), 1.0), (vec3(0.3, 0.5, 0.9), 0.3)];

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

struct Object<'g> {
    mesh: Mesh<'g>,
    model: Mat4,
    material: usize,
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
        Job { frame, output: Output::Picture(target) }
    }
}

fn scene() -> Scene {
    let (eye, sun) = (vec3(1.5, 4.5, 11.0), vec3(0.6, 0.7, 0.4).normalize());
    Scene {
        camera: perspective(0.85, 16.0 / 9.0, 0.5, 100.0) * look_at_mat4(eye, vec3(0.0, 0.0, 1.5), Vec3::Y),
        sun_camera: orthographic(-16.0, 16.0, -16.0, 16.0, 1.0, 100.0) * look_at_mat4(sun * 50.0, Vec3::ZERO, Vec3::Y),
        eye: eye.extend(1.0),
        sun: sun.extend(0.0),
        lights: [
            [vec4(-5.0, 3.5, 4.0, 1.0), vec4(14.0, 6.0, 2.0, 0.0)],
            [vec4(5.0, 3.5, 2.0, 1.0), vec4(2.0, 7.0, 14.0, 0.0)],
            [vec4(0.0, 4.0, -4.0, 1.0), vec4(5.0, 14.0, 5.0, 0.0)],
        ],
    }
}

/// The ground, then spheres and rings in no particular order of depth.
fn objects(gpu: &Gpu, size: Size) -> Vec<Object<'_>> {
    let cells = size.pick([24, 12], [48, 24]);
    let meshes = [Mesh::sphere(gpu, cells), Mesh::torus(gpu, cells)];
    let mut random = Random(4);
    let mut places = Vec::from_iter(0..COLUMNS * ROWS);
    places.sort_by_cached_key(|_| random.bits());
    let ground = Object { mesh: Mesh::plane(gpu, 10.0), model: Mat4::from_scale(Vec3::splat(30.0)), material: 0 };
    let standing = places.into_iter().enumerate().map(|(index, place)| {
        let scale = random.between(0.8, 1.25);
        let position = vec3((place % COLUMNS) as f32 * 2.5 - 8.75, scale, (place / COLUMNS) as f32 * 2.5 - 7.0);
        let rotation = Quat::from_euler(EulerRot::YXZ, random.between(-1.0, 1.0), random.between(0.5, 2.0), 0.0);
        let model = Mat4::from_scale_rotation_translation(Vec3::splat(scale), rotation, position);
        Object { mesh: meshes[index % 2], model, material: 1 + index % 3 }
    });
    [ground].into_iter().chain(standing).collect()
}

/// The base colour, normal and occlusion-roughness-metalness textures of a material.
fn material(gpu: &Gpu, index: usize, size: u32) -> [Binding; 3] {
    let (color, metalness) = MATERIALS[index];
    let height = |at: Vec2| waves(at, 4 + index as u32);
    let texture = |format, texel: &dyn Fn(Vec2) -> Vec3| {
        paint(gpu.image(format, [size; 2]).mipmapped(), |at| texel(at).extend(1.0))
            .sampled(sampler_info(vk::Filter::LINEAR, vk::SamplerAddressMode::REPEAT))
    };
    let normal = |at: Vec2| {
        let [along_u, along_v] = Vec2::AXES.map(|axis| height(at) - height(at + axis * 0.002));
        vec3(along_u, along_v, 0.12).normalize() * 0.5 + 0.5
    };
    [
        texture(vk::Format::R8G8B8A8_SRGB, &|at| color * (0.55 + 0.3 * height(at) + 0.15 * waves(at, 23))),
        texture(vk::Format::R8G8B8A8_UNORM, &normal),
        texture(vk::Format::R8G8B8A8_UNORM, &|at| vec3(0.6 + 0.4 * height(at), 0.35 + 0.5 * waves(at, 3), metalness)),
    ]
}
