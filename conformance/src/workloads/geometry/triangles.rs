//! A wall of finely divided rings, lit per pixel: a few pixels a triangle, with depth test and back-face culling.

use ash::vk;
use bytemuck::{Pod, Zeroable};
use glam::camera::rh::{proj::vulkan::perspective, view::look_at_mat4};
use glam::{EulerRot, Mat4, Vec3, Vec4, vec3, vec4};
use scoria_tests::{Gpu, Image, Pass, Random, Subpass};

use crate::machine::Demand;
use crate::mesh::{Mesh, Vertex};
use crate::texture::{color_target, depth_target};
use crate::workloads::{Job, Kind, Output, SCREENS, Size, Workload};

pub struct Triangles {
    name: &'static str,
    /// The cells of one ring, at the small and the large size.
    cells: [[u32; 2]; 2],
    screens: [[u32; 2]; 2],
    multisampled: bool,
}

pub const FINE: Triangles =
    Triangles { name: "triangles", cells: [[32, 16], [100, 50]], screens: SCREENS, multisampled: false };

/// In these two, only one thing grows.
pub const MORE: Triangles =
    Triangles { name: "more-triangles", cells: [[25, 20], [100, 50]], screens: [SCREENS[1]; 2], ..FINE };
pub const LARGER: Triangles =
    Triangles { name: "more-pixels", cells: [[16, 8]; 2], screens: [[607, 342], SCREENS[1]], ..FINE };

/// Coarser rings, with four samples a pixel that the pass resolves.
pub const MULTISAMPLED: Triangles = Triangles { name: "msaa", cells: [[16, 8], [32, 16]], multisampled: true, ..FINE };

const COLUMNS: u32 = 10;
const ROWS: u32 = 5;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Scene {
    camera: Mat4,
    eye: Vec4,
    light: Vec4,
}

impl Triangles {
    fn cells(&self, size: Size) -> [u32; 2] {
        size.pick(self.cells[0], self.cells[1])
    }

    fn screen(&self, size: Size) -> [u32; 2] {
        size.pick(self.screens[0], self.screens[1])
    }

    fn count(&self, size: Size) -> u32 {
        COLUMNS * ROWS * 2 * self.cells(size).iter().product::<u32>()
    }

    fn pass<'g>(&self, gpu: &'g Gpu, target: &Image<'g>, extent: [u32; 2]) -> Pass<'g> {
        let background = [0.1f32, 0.1, 0.15, 1.0];
        if !self.multisampled {
            return Pass::new(&[
                target.cleared(background),
                depth_target(gpu, extent).cleared_depth(1.0, 0).discarded(),
            ]);
        }
        let samples = |format, usage| gpu.image(format, extent).usage(usage).multisampled().build();
        let color = samples(target.info.format, vk::ImageUsageFlags::COLOR_ATTACHMENT).cleared(background);
        let depth =
            samples(vk::Format::D32_SFLOAT, vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT).cleared_depth(1.0, 0);
        let subpass = Subpass { colors: vec![0], depth: Some(1), resolves: vec![2], ..Subpass::default() };
        Pass::builder(&[color.discarded(), depth.discarded(), target.overwritten()]).subpasses(&[subpass]).build()
    }
}

impl Workload for Triangles {
    fn name(&self) -> &'static str {
        self.name
    }

    fn kind(&self) -> Kind {
        Kind::Graphics
    }

    fn describe(&self, size: Size) -> String {
        let [width, height] = self.screen(size);
        let kind = if self.multisampled { "triangles at 4x MSAA" } else { "small lit triangles" };
        format!("{} {kind}, {width}x{height}", self.count(size))
    }

    fn demand(&self, size: Size) -> Demand {
        Demand::streaming(4 * size.pixels()).triangles(self.count(size).into()).shading(size.pixels() / 2, 110, 0)
    }

    fn prepare<'g>(&self, gpu: &'g Gpu, size: Size) -> Job<'g> {
        let ring = Mesh::torus(gpu, self.cells(size));
        let eye = vec3(0.0, 0.0, 16.0);
        let camera = perspective(0.7, 16.0 / 9.0, 1.0, 50.0) * look_at_mat4(eye, Vec3::ZERO, Vec3::Y);
        let light = vec3(0.4, 0.7, 0.6).normalize();
        let scene = gpu.buffer(&[Scene { camera, eye: eye.extend(1.0), light: light.extend(0.0) }]);

        let target = color_target(gpu, vk::Format::R8G8B8A8_UNORM, self.screen(size));
        let pass = self.pass(gpu, &target, self.screen(size));
        let pipeline = (pass.pipeline(include_str!("shaders/triangles.vert"), include_str!("shaders/triangles.frag")))
            .vertices::<Vertex>(&Vertex::ATTRIBUTES[..2])
            .bindings(&[scene.uniform()])
            .cull(vk::CullModeFlags::BACK, vk::FrontFace::COUNTER_CLOCKWISE)
            .depth(vk::CompareOp::LESS)
            .build();

        let mut random = Random(3);
        let frame = gpu.record(|commands| {
            commands.pass(&pass, |commands| {
                (0..COLUMNS * ROWS).fold(commands.bind(&pipeline), |commands, index| {
                    let (column, row) = ((index % COLUMNS) as f32, (index / COLUMNS) as f32);
                    let model = Mat4::from_translation(vec3(column * 2.0 - 9.0, row * 2.2 - 4.4, 0.0))
                        * Mat4::from_euler(EulerRot::YXZ, random.between(-0.8, 0.8), random.between(0.6, 2.5), 0.0);
                    let color = vec4(random.between(0.2, 1.0), random.between(0.2, 1.0), random.between(0.2, 1.0), 1.0);
                    ring.draw(commands.push([model.x_axis, model.y_axis, model.z_axis, model.w_axis, color]))
                })
            })
        });
        Job { frame: frame.into(), output: Output::Picture(target) }
    }
}
