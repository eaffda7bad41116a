//! A scene of textured spheres and rings that stand on the ground.

use ash::vk;
use glam::camera::rh::{proj::vulkan::perspective, view::look_at_mat4};
use glam::{EulerRot, Mat4, Quat, Vec2, Vec3, vec3};
use scoria_tests::{Binding, Gpu, Random, sampler_info};

use crate::mesh::Mesh;
use crate::texture::{paint, waves};
use crate::workloads::Size;

pub const EYE: Vec3 = vec3(1.5, 4.5, 11.0);
const COLUMNS: usize = 8;
const ROWS: usize = 6;
/// The base colour and metalness of each material. The first is the ground's.
const MATERIALS: [(Vec3, f32); 4] =
    [(vec3(0.7, 0.65, 0.55), 0.0), (vec3(0.9, 0.3, 0.2), 0.0), (vec3(1.0, 0.85, 0.5), 1.0), (vec3(0.3, 0.5, 0.9), 0.3)];

pub struct Object<'g> {
    pub mesh: Mesh<'g>,
    pub model: Mat4,
    pub material: usize,
}

pub fn camera() -> Mat4 {
    perspective(0.85, 16.0 / 9.0, 0.5, 100.0) * look_at_mat4(EYE, vec3(0.0, 0.0, 1.5), Vec3::Y)
}

/// The ground, then spheres and rings in no particular order of depth.
pub fn objects(gpu: &Gpu, size: Size) -> Vec<Object<'_>> {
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
pub fn material(gpu: &Gpu, index: usize, size: u32) -> [Binding; 3] {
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
