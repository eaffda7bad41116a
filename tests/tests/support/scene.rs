//! Coloured shapes placed by pixel, drawn by the device and by the host.

use ash::vk;
use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec4, vec2, vec4};
use scoria_tests::{Binding, Gpu, GraphicsBuilder, Pass, Random};

use super::{RGBA32F, assert_same, grid};

/// Several tiles each way, and powers of two so that pixel positions are exact in clip space.
pub const EXTENT: [u32; 2] = [256, 128];
pub const SIZE: Vec2 = vec2(EXTENT[0] as f32, EXTENT[1] as f32);
pub const WHOLE: [u32; 4] = [0, 0, EXTENT[0], EXTENT[1]];

pub const CLEAR: Vec4 = Vec4::ZERO;
pub const RED: Vec4 = vec4(1.0, 0.0, 0.0, 1.0);
pub const GREEN: Vec4 = vec4(0.0, 1.0, 0.0, 1.0);
pub const BLUE: Vec4 = vec4(0.0, 0.0, 1.0, 1.0);

/// Covers the target with three vertices, and gives `uv` from 0 to 1 across it.
pub const FULL_SCREEN: &str = "
    layout(location = 0) out vec2 uv;
    void main() {
        uv = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 2.0;
        gl_Position = vec4(uv * 2.0 - 1.0, 0.0, 1.0);
    }";

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Vertex {
    pub position: Vec4,
    pub color: Vec4,
}

pub fn vertex(pixel: Vec2, depth: f32, color: Vec4) -> Vertex {
    Vertex { position: (pixel / SIZE * 2.0 - 1.0).extend(depth).extend(1.0), color }
}

/// Two triangles, clockwise on the screen.
pub fn rectangle([left, top, right, bottom]: [u32; 4], depth: f32, color: Vec4) -> [Vertex; 6] {
    [(left, top), (right, top), (right, bottom), (left, top), (right, bottom), (left, bottom)]
        .map(|(x, y)| vertex(vec2(x as f32, y as f32), depth, color))
}

/// A vertex shader that passes a [`Vertex`] on and then runs `body`.
pub fn vertex_shader(declarations: &str, body: &str) -> String {
    format!(
        "{declarations}
        layout(location = 0) in vec4 position;
        layout(location = 1) in vec4 given;
        layout(location = 0) out vec4 color;
        void main() {{ gl_Position = position; gl_PointSize = 1.0; color = given; {body}; }}"
    )
}

/// A fragment shader that sets `result` to `color`, which has the interpolation `qualifier`, and then runs `body`.
pub fn fragment_shader(declarations: &str, qualifier: &str, body: &str) -> String {
    format!(
        "{declarations}
        layout(location = 0) {qualifier} in vec4 color;
        layout(location = 0) out vec4 result;
        void main() {{ result = color; {body}; }}"
    )
}

/// The shaders of a pipeline that reads [`Vertex`]. By default they draw each primitive in its first colour.
#[derive(Clone)]
pub struct Shaders {
    pub vertex: String,
    pub fragment: String,
}

impl Default for Shaders {
    fn default() -> Self {
        Self::fragment("", "flat", "")
    }
}

impl Shaders {
    pub fn vertex(declarations: &str, body: &str) -> Self {
        Self { vertex: vertex_shader(declarations, body), ..Self::default() }
    }

    pub fn fragment(declarations: &str, qualifier: &str, body: &str) -> Self {
        Self { vertex: vertex_shader("", ""), fragment: fragment_shader(declarations, qualifier, body) }
    }

    pub fn pipeline<'p>(self, pass: &'p Pass) -> GraphicsBuilder<'p> {
        pass.pipeline(self.vertex, self.fragment).vertices::<Vertex>(&[(RGBA32F, 0), (RGBA32F, 16)])
    }

    /// Draws `vertices` in `pass`, with a pipeline that `configure` adjusts.
    pub fn draw(
        self,
        gpu: &Gpu,
        pass: &Pass,
        vertices: &[Vertex],
        configure: impl FnOnce(GraphicsBuilder) -> GraphicsBuilder,
    ) {
        let (pipeline, buffer) = (configure(self.pipeline(pass)).build(), gpu.buffer(vertices));
        let count = vertices.len() as u32;
        gpu.run(|commands| commands.pass(pass, |c| c.bind(&pipeline).vertices(&buffer).draw(count, 1, 0, 0)));
    }

    /// Draws `vertices` on a clear canvas.
    pub fn render(
        self,
        gpu: &Gpu,
        vertices: &[Vertex],
        configure: impl FnOnce(GraphicsBuilder) -> GraphicsBuilder,
    ) -> Vec<Vec4> {
        on_canvas(gpu, |pass| self.draw(gpu, pass, vertices, configure))
    }
}

/// What `draw` leaves in a float target of [`EXTENT`] that starts as [`CLEAR`].
pub fn on_canvas(gpu: &Gpu, draw: impl FnOnce(&Pass)) -> Vec<Vec4> {
    let target = gpu.image(RGBA32F, EXTENT).build();
    draw(&Pass::new(&[target.cleared(CLEAR.to_array())]));
    target.read()
}

/// Runs a fragment shader, which may read `uv`, over the whole of `pass`.
pub fn fill(gpu: &Gpu, pass: &Pass, fragment: &str, bindings: &[Binding]) {
    let pipeline = pass.pipeline(FULL_SCREEN, fragment).bindings(bindings).build();
    gpu.run(|commands| commands.pass(pass, |commands| commands.bind(&pipeline).draw(3, 1, 0, 0)));
}

/// Draws a few triangles, and compares them with the host's.
pub fn draw_and_check(gpu: &Gpu) {
    let triangles = Triangle::scatter(1, 4, 100.0);
    assert_same(
        &Shaders::default().render(gpu, &Triangle::vertices(&triangles), |it| it),
        &Triangle::paint(&triangles),
    );
}

/// A value for each pixel of the canvas, from the position of its centre.
pub fn at_centers<T>(mut value: impl FnMut(Vec2) -> T) -> Vec<T> {
    grid(EXTENT, |x, y| value(vec2(x as f32, y as f32) + 0.5))
}

/// A triangle with its corners in pixels.
#[derive(Clone, Copy)]
pub struct Triangle {
    pub corners: [Vec2; 3],
    pub depth: f32,
    pub color: Vec4,
}

impl Triangle {
    /// Triangles of sides up to twice `reach`, with corners on sixteenths of a pixel and 8-bit colours.
    ///
    /// They stay on the canvas, since clipping may move an edge slightly.
    pub fn scatter(seed: u64, count: usize, reach: f32) -> Vec<Self> {
        let mut random = Random(seed);
        let triangle = |_| {
            let center = vec2(random.between(0.0, SIZE.x), random.between(0.0, SIZE.y));
            let corners = [(); 3].map(|()| center + vec2(random.between(-reach, reach), random.between(-reach, reach)));
            Self {
                corners: corners.map(|corner| (corner.clamp(Vec2::ZERO, SIZE) * 16.0).round() / 16.0),
                depth: (1 + random.below(255)) as f32 / 256.0,
                color: super::from_unorm8(random.bits().to_le_bytes()),
            }
        };
        (0..count).map(triangle).collect()
    }

    pub fn vertices(triangles: &[Self]) -> Vec<Vertex> {
        triangles.iter().flat_map(|it| it.corners.map(|corner| vertex(corner, it.depth, it.color))).collect()
    }

    /// Whether the corners go clockwise on the screen.
    pub fn is_clockwise(&self) -> bool {
        let [a, b, c] = self.corners.map(|corner| corner.as_dvec2());
        (b - a).perp_dot(c - a) > 0.0
    }

    /// Exact coverage. A point on an edge belongs to the triangle if that is a top or a left edge.
    pub fn covers(&self, point: Vec2) -> bool {
        let [a, b, c] = self.corners;
        if point.cmplt(a.min(b).min(c)).any() || point.cmpgt(a.max(b).max(c)).any() {
            return false;
        }
        let edges = if self.is_clockwise() { [(a, b), (b, c), (c, a)] } else { [(b, a), (c, b), (a, c)] };
        edges.into_iter().all(|(from, to)| {
            let edge = to - from;
            let side = edge.as_dvec2().perp_dot((point - from).as_dvec2());
            side > 0.0 || side == 0.0 && (edge.y < 0.0 || edge.y == 0.0 && edge.x > 0.0)
        })
    }

    /// The colour of the last of `triangles` that covers `point`.
    pub fn topmost(triangles: &[Self], point: Vec2) -> Vec4 {
        triangles.iter().rfind(|triangle| triangle.covers(point)).map_or(CLEAR, |triangle| triangle.color)
    }

    /// The canvas after `triangles` are drawn in order.
    pub fn paint(triangles: &[Self]) -> Vec<Vec4> {
        at_centers(|point| Self::topmost(triangles, point))
    }
}

type Comparison = fn(&f32, &f32) -> bool;

pub const COMPARE_OPS: [(vk::CompareOp, Comparison); 8] = [
    (vk::CompareOp::NEVER, |_, _| false),
    (vk::CompareOp::LESS, f32::lt),
    (vk::CompareOp::EQUAL, f32::eq),
    (vk::CompareOp::LESS_OR_EQUAL, f32::le),
    (vk::CompareOp::GREATER, f32::gt),
    (vk::CompareOp::NOT_EQUAL, f32::ne),
    (vk::CompareOp::GREATER_OR_EQUAL, f32::ge),
    (vk::CompareOp::ALWAYS, |_, _| true),
];
