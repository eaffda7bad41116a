//! Indexed meshes of simple shapes.

use std::f32::consts::{PI, TAU};
use std::mem::offset_of;

use ash::vk;
use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, vec2, vec3};
use scoria_tests::{Buffer, Commands, Gpu};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Vertex {
    position: Vec3,
    normal: Vec3,
    tangent: Vec3,
    uv: Vec2,
}

impl Vertex {
    /// Position, normal, tangent and texture coordinates; a pipeline takes as many as it needs.
    pub const ATTRIBUTES: [(vk::Format, usize); 4] = [
        (vk::Format::R32G32B32_SFLOAT, offset_of!(Self, position)),
        (vk::Format::R32G32B32_SFLOAT, offset_of!(Self, normal)),
        (vk::Format::R32G32B32_SFLOAT, offset_of!(Self, tangent)),
        (vk::Format::R32G32_SFLOAT, offset_of!(Self, uv)),
    ];
}

/// Triangles that are counter-clockwise seen from outside.
#[derive(Clone, Copy)]
pub struct Mesh<'g> {
    vertices: Buffer<'g, Vertex>,
    indices: Buffer<'g, u32>,
    index_count: u32,
}

impl<'g> Mesh<'g> {
    /// A ring of outer radius 1 about the y axis.
    pub fn torus(gpu: &'g Gpu, cells: [u32; 2]) -> Self {
        Self::revolved(gpu, cells, 0.68, 0.32, TAU)
    }

    /// A sphere of radius 1.
    pub fn sphere(gpu: &'g Gpu, cells: [u32; 2]) -> Self {
        Self::revolved(gpu, cells, 0.0, 1.0, PI)
    }

    /// A square from -1 to 1 that faces up the y axis, with its texture repeated `repeats` times each way.
    pub fn plane(gpu: &'g Gpu, repeats: f32) -> Self {
        Self::grid(gpu, [8, 8], |at| Vertex {
            position: vec3(at.x * 2.0 - 1.0, 0.0, 1.0 - at.y * 2.0),
            normal: Vec3::Y,
            tangent: Vec3::X,
            uv: at * repeats,
        })
    }

    pub fn draw<'c>(&self, commands: Commands<'c>) -> Commands<'c> {
        self.draw_bound(self.bind(commands), 1)
    }

    pub fn bind<'c>(&self, commands: Commands<'c>) -> Commands<'c> {
        commands.vertices(&self.vertices).indices(&self.indices)
    }

    pub fn draw_bound<'c>(&self, commands: Commands<'c>, instances: u32) -> Commands<'c> {
        commands.draw_indexed(self.index_count, instances, 0, 0, 0)
    }

    pub fn positions(&self) -> Vec<Vec3> {
        self.vertices.read().iter().map(|vertex| vertex.position).collect()
    }

    /// An `arc` of a circle of `radius`, with its centre at `distance` from the y axis, turned about that axis.
    fn revolved(gpu: &'g Gpu, cells: [u32; 2], distance: f32, radius: f32, arc: f32) -> Self {
        Self::grid(gpu, cells, |at| {
            let (around, along) = (Vec2::from_angle(at.x * TAU), Vec2::from_angle((at.y - 0.5) * arc));
            let outward = vec3(around.x, 0.0, -around.y);
            let normal = outward * along.x + Vec3::Y * along.y;
            let position = outward * distance + normal * radius;
            Vertex { position, normal, tangent: Vec3::Y.cross(outward), uv: at * vec2(2.0, 1.0) }
        })
    }

    /// Two triangles for each cell of a `surface` over the unit square.
    fn grid(gpu: &'g Gpu, [columns, rows]: [u32; 2], surface: impl Fn(Vec2) -> Vertex) -> Self {
        let points = |width, height| (0..height).flat_map(move |y| (0..width).map(move |x| (x, y)));
        let vertices: Vec<_> = points(columns + 1, rows + 1)
            .map(|(x, y)| surface(vec2(x as f32 / columns as f32, y as f32 / rows as f32)))
            .collect();
        let indices: Vec<_> = points(columns, rows)
            .flat_map(|(x, y)| {
                let (near, far) = (y * (columns + 1) + x, (y + 1) * (columns + 1) + x);
                [near, near + 1, far + 1, near, far + 1, far]
            })
            .collect();
        Self { vertices: gpu.buffer(&vertices), indices: gpu.buffer(&indices), index_count: indices.len() as u32 }
    }
}
