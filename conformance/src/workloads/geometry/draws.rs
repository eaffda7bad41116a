//! A scene of many small objects, recorded anew for each frame, with pipelines, materials and meshes changing.

use ash::vk;
use glam::camera::rh::{proj::vulkan::perspective, view::look_at_mat4};
use glam::{EulerRot, Mat4, Quat, Vec3, vec3};
use scoria_tests::{ALPHA_BLEND, Commands, Gpu, NO_BLEND, Pass, Random, sampler_info};

use crate::machine::Demand;
use crate::mesh::{Mesh, Vertex};
use crate::texture::{color_target, depth_target, paint, waves};
use crate::workloads::{Frame, Job, Kind, Output, Size, Workload};

pub struct Draws {
    name: &'static str,
    /// Only the number of draws grows.
    is_screen_fixed: bool,
}

pub const SCENE: Draws = Draws { name: "draws", is_screen_fixed: false };
pub const MORE: Draws = Draws { name: "more-draws", is_screen_fixed: true };

/// How many draws go by between changes of each kind. The object's uniforms change for every draw.
const PER_PIPELINE: usize = 100;
const PER_MATERIAL: usize = 10;
const PER_MESH: usize = 3;
const MATERIALS: u32 = 32;

/// The transforms to clip space and to the world, padded to any device's alignment for uniforms.
type Object = [Mat4; 4];

fn count(size: Size) -> usize {
    size.pick(2000, 20_000)
}

impl Draws {
    fn scale(&self, size: Size) -> Size {
        if self.is_screen_fixed { Size::Large } else { size }
    }
}

impl Workload for Draws {
    fn name(&self) -> &'static str {
        self.name
    }

    fn kind(&self) -> Kind {
        Kind::Graphics
    }

    fn describe(&self, size: Size) -> String {
        let [width, height] = self.scale(size).screen();
        format!("{} draws, with recording, {width}x{height}", count(size))
    }

    fn demand(&self, size: Size) -> Demand {
        let draws = count(size) as u64;
        Demand::streaming(4 * size.pixels() + 128 * draws).triangles(34 * draws).shading(size.pixels(), 140, 4)
    }

    fn prepare<'g>(&self, gpu: &'g Gpu, size: Size) -> Job<'g> {
        let meshes = [[4, 3], [5, 3], [6, 4]].map(|cells| Mesh::sphere(gpu, cells));
        let uniforms = gpu.buffer(&objects(count(size), self.scale(size)));
        let uniforms = uniforms.range(vk::DescriptorType::UNIFORM_BUFFER_DYNAMIC, 0, size_of::<Object>() as u64);
        let materials = Vec::from_iter((0..MATERIALS).map(|index| {
            let tint = vec3((index % 4) as f32 / 8.0, (index / 4) as f32 / 16.0, 0.2) + 0.4;
            let image = gpu.image(vk::Format::R8G8B8A8_UNORM, [64; 2]).mipmapped();
            let texture = paint(image, |at| (tint * (0.8 + 0.2 * waves(at, 1))).extend(0.8));
            [uniforms.clone(), texture.sampled(sampler_info(vk::Filter::LINEAR, vk::SamplerAddressMode::REPEAT))]
        }));
        let sets = Vec::from_iter(materials.iter().map(|bindings| gpu.descriptor_set(bindings)));

        let target = color_target(gpu, vk::Format::R8G8B8A8_UNORM, self.scale(size).screen());
        let depth = depth_target(gpu, self.scale(size).screen());
        let pass = Pass::new(&[target.cleared([0.3f32, 0.3, 0.35, 1.0]), depth.cleared_depth(1.0, 0).discarded()]);
        let (back, neither) = (vk::CullModeFlags::BACK, vk::CullModeFlags::NONE);
        let pipelines = [(back, NO_BLEND), (neither, NO_BLEND), (back, NO_BLEND), (back, ALPHA_BLEND)].map(|state| {
            (pass.pipeline(include_str!("shaders/draws.vert"), include_str!("shaders/skinning.frag")))
                .vertices::<Vertex>(&Vertex::ATTRIBUTES)
                .bindings(&materials[0])
                .cull(state.0, vk::FrontFace::COUNTER_CLOCKWISE)
                .depth(vk::CompareOp::LESS)
                .blend(state.1)
                .build()
        });

        let draw = move |mut commands: Commands<'g>, index: usize| {
            let mesh = &meshes[index / PER_MESH % meshes.len()];
            if index.is_multiple_of(PER_PIPELINE) {
                commands = commands.bind(&pipelines[index / PER_PIPELINE % pipelines.len()]);
            }
            if index.is_multiple_of(PER_MESH) {
                commands = mesh.bind(commands);
            }
            let offset = (index * size_of::<Object>()) as u32;
            mesh.draw_bound(commands.bind_set(&sets[index / PER_MATERIAL % sets.len()], &[offset]), 1)
        };
        let buffer = gpu.record(|commands| commands);
        let frame = move |fence| {
            let draw_all = |commands| (0..count(size)).fold(commands, &draw);
            buffer.record_again(|commands| commands.pass(&pass, draw_all)).submit(fence);
        };
        Job { frame: Frame(Box::new(frame)), output: Output::Picture(target) }
    }
}

fn objects(count: usize, size: Size) -> Vec<Object> {
    let camera = perspective(0.8, 16.0 / 9.0, 1.0, 100.0) * look_at_mat4(Vec3::Z * 40.0, Vec3::ZERO, Vec3::Y);
    let mut random = Random(13);
    let mut object = || {
        let [place, turn] = [(); 2].map(|()| Vec3::from_slice(&random.floats(3, -1.0, 1.0)));
        let rotation = Quat::from_euler(EulerRot::YXZ, turn.x * 3.0, turn.y * 3.0, turn.z * 3.0);
        let scale = Vec3::splat(size.pick(0.5, 0.2));
        let model = Mat4::from_scale_rotation_translation(scale, rotation, place * vec3(30.0, 17.0, 10.0));
        [camera * model, model, Mat4::ZERO, Mat4::ZERO]
    };
    (0..count).map(|_| object()).collect()
}
