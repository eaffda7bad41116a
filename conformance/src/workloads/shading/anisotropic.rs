//! A floor and a ceiling that run to the horizon, with two BC1 textures under 16x anisotropic filtering.

use ash::vk;
use glam::camera::rh::{proj::vulkan::perspective, view::look_at_mat4};
use glam::{Mat4, Vec2, Vec3, vec2, vec3};
use scoria_tests::{Binding, Gpu, Pass, sampler_info};

use crate::machine::Demand;
use crate::mesh::{Mesh, Vertex};
use crate::texture::{color_target, waves};
use crate::workloads::{Job, Kind, Output, Size, Workload};

pub struct Anisotropic;

impl Workload for Anisotropic {
    fn name(&self) -> &'static str {
        "anisotropic"
    }

    fn kind(&self) -> Kind {
        Kind::Graphics
    }

    fn describe(&self, size: Size) -> String {
        let [width, height] = size.screen();
        format!("Two BC1 textures at 16x, {width}x{height}")
    }

    fn demand(&self, size: Size) -> Demand {
        // About three taps in each of two levels of each texture.
        Demand::streaming(4 * size.pixels()).shading(12 * size.pixels(), 50, 2)
    }

    fn prepare<'g>(&self, gpu: &'g Gpu, size: Size) -> Job<'g> {
        let textures = [
            compressed(gpu, size.pick(512, 1024), |at| {
                vec3(0.7, 0.6, 0.5) + 0.08 * waves(at, 4) + 0.02 * waves(at, 37)
            }),
            compressed(gpu, 256, |at| Vec3::splat(0.9 + 0.05 * waves(at, 9))),
        ];
        let target = color_target(gpu, vk::Format::R8G8B8A8_UNORM, size.screen());
        let pass = Pass::new(&[target.cleared([0.6f32, 0.55, 0.5, 1.0])]);
        let pipeline = (pass.pipeline(include_str!("shaders/hall.vert"), include_str!("shaders/hall.frag")))
            .vertices::<Vertex>(&Vertex::ATTRIBUTES)
            .bindings(&textures)
            .build();
        let camera =
            perspective(1.0, 16.0 / 9.0, 0.2, 200.0) * look_at_mat4(Vec3::ZERO, vec3(0.4, -0.1, -1.0), Vec3::Y);
        let plane = Mesh::plane(gpu, 30.0);
        let frame = gpu.record(|commands| {
            commands.pass(&pass, |commands| {
                [-1.5, 2.0].into_iter().fold(commands.bind(&pipeline), |commands, height| {
                    let model = Mat4::from_translation(Vec3::Y * height) * Mat4::from_scale(Vec3::splat(60.0));
                    plane.draw(commands.push(camera * model))
                })
            })
        });
        Job { frame: frame.into(), output: Output::Picture(target) }
    }
}

/// A BC1 texture and its mip levels, from the colour at each point of the unit square.
fn compressed(gpu: &Gpu, size: u32, color: impl Fn(Vec2) -> Vec3) -> Binding {
    let image = gpu.image(vk::Format::BC1_RGB_UNORM_BLOCK, [size; 2]).mipmapped().build();
    let grid = |side: u32, index: u32| vec2((index % side) as f32, (index / side) as f32);
    let mut texels = Vec::from_iter((0..size * size).map(|index| color((grid(size, index) + 0.5) / size as f32)));
    for level in 0..image.info.mip_levels {
        let side = (size >> level) as usize;
        let texel = |x: usize, y: usize| texels[y % side * side + x % side];
        let (blocks, half) = (side.div_ceil(4), side / 2);
        let block =
            |at: usize| std::array::from_fn(|part| texel(at % blocks * 4 + part % 4, at / blocks * 4 + part / 4));
        image.write(level, &Vec::from_iter((0..blocks * blocks).map(block).map(encode)));
        let corners = |at: usize| [0, 1, 2, 3].map(|part| texel(at % half * 2 + part % 2, at / half * 2 + part / 2));
        texels = (0..half * half).map(|at| corners(at).into_iter().sum::<Vec3>() / 4.0).collect();
    }
    let sampler = sampler_info(vk::Filter::LINEAR, vk::SamplerAddressMode::REPEAT);
    image.sampled(sampler.anisotropy_enable(true).max_anisotropy(16.0))
}

/// Spans the block's bounding box, and gives each texel the nearest of the four colours along it.
fn encode(texels: [Vec3; 16]) -> [u32; 2] {
    const LEVELS: Vec3 = vec3(31.0, 63.0, 31.0);
    let scaled = texels.map(|texel| texel * LEVELS);
    let low = scaled.into_iter().fold(LEVELS - 1.0, Vec3::min).floor();
    let high = scaled.into_iter().fold(low + 1.0, Vec3::max).ceil();
    let pack = |color: Vec3| (color.x as u32) << 11 | (color.y as u32) << 5 | color.z as u32;
    let choice =
        |texel: Vec3| [1, 3, 2, 0][((texel - low).dot(high - low) / high.distance_squared(low) * 3.0 + 0.5) as usize];
    [pack(high) | pack(low) << 16, scaled.into_iter().rev().fold(0, |bits, texel| bits << 2 | choice(texel))]
}
