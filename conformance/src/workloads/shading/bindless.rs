//! One draw of many objects, each of which finds its material in a buffer and its textures in one large array.

use ash::{ext, vk};
use bytemuck::{Pod, Zeroable};
use glam::camera::rh::{proj::vulkan::perspective, view::look_at_mat4};
use glam::{Vec3, Vec4, vec3};
use scoria_tests::{Binding, Gpu, Pass, Random, sampler_info};

use crate::machine::Demand;
use crate::mesh::{Mesh, Vertex};
use crate::texture::{color_target, depth_target, paint, waves};
use crate::workloads::{Job, Kind, Needs, Output, Size, Workload};

pub struct Bindless;

const TEXTURES: u32 = 256;
const OBJECTS: u32 = 600;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Object {
    /// A centre and a radius.
    place: Vec4,
    /// The base colour's, the glow's, and padding.
    textures: [u32; 4],
}

impl Workload for Bindless {
    fn name(&self) -> &'static str {
        "bindless"
    }

    fn kind(&self) -> Kind {
        Kind::Graphics
    }

    fn describe(&self, size: Size) -> String {
        let [width, height] = size.screen();
        format!("{OBJECTS} objects, {TEXTURES} textures, {width}x{height}")
    }

    fn demand(&self, size: Size) -> Demand {
        let triangles = u64::from(OBJECTS) * size.pick(96, 320);
        Demand::streaming(4 * size.pixels()).triangles(triangles).shading(size.pixels() * 3 / 4, 300, 8)
    }

    fn needs(&self) -> Needs {
        Needs { extensions: &[ext::descriptor_indexing::NAME], ..Needs::default() }
    }

    fn prepare<'g>(&self, gpu: &'g Gpu, size: Size) -> Job<'g> {
        let mut random = Random(16);
        let sampler = gpu.sampler(sampler_info(vk::Filter::LINEAR, vk::SamplerAddressMode::REPEAT));
        let textures = Binding::array((0..TEXTURES).map(|index| {
            let format = [vk::Format::R8G8B8A8_SRGB, vk::Format::R8G8B8A8_UNORM][index as usize % 2];
            let tint = Vec3::from_slice(&random.floats(3, 0.4, 1.0));
            let image = gpu.image(format, [size.pick(32, 64) << (index % 3); 2]).mipmapped();
            Binding::texture(paint(image, |at| (tint * (0.8 + 0.2 * waves(at, 2))).extend(1.0)).view(), sampler)
        }));
        let objects = Vec::from_iter((0..OBJECTS).map(|_| {
            let centre = Vec3::from_slice(&random.floats(3, -1.0, 1.0)) * vec3(16.0, 9.0, 5.0);
            let textures = [random.below(TEXTURES / 2) * 2, random.below(TEXTURES / 2) * 2 + 1, 0, 0];
            Object { place: centre.extend(random.between(0.5, 1.1)), textures }
        }));
        let camera = perspective(0.8, 16.0 / 9.0, 1.0, 100.0) * look_at_mat4(Vec3::Z * 22.0, Vec3::ZERO, Vec3::Y);

        let target = color_target(gpu, vk::Format::R8G8B8A8_SRGB, size.screen());
        let depth = depth_target(gpu, size.screen());
        let pass = Pass::new(&[target.cleared([0.2f32, 0.2, 0.25, 1.0]), depth.cleared_depth(1.0, 0).discarded()]);
        let pipeline = (pass.pipeline(include_str!("shaders/bindless.vert"), include_str!("shaders/bindless.frag")))
            .vertices::<Vertex>(&Vertex::ATTRIBUTES)
            .bindings(&[gpu.buffer(&objects).storage(), textures])
            .cull(vk::CullModeFlags::BACK, vk::FrontFace::COUNTER_CLOCKWISE)
            .depth(vk::CompareOp::LESS)
            .build();
        let ball = Mesh::sphere(gpu, size.pick([8, 6], [16, 10]));
        let frame = gpu.record(|commands| {
            commands.pass(&pass, |commands| ball.draw_bound(ball.bind(commands.bind(&pipeline).push(camera)), OBJECTS))
        });
        Job { frame: frame.into(), output: Output::Picture(target) }
    }
}
