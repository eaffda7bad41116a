//! The clip volume, clip and cull distances, and depth clamping.

use ash::vk;
use glam::{Vec4, Vec4Swizzles, vec2, vec4};
use scoria_tests::Gpu;

use crate::pixels::rasterization::assert_follows;
use crate::support::scene::{CLEAR, EXTENT, GREEN, RED, SIZE, Shaders, Vertex, WHOLE, at_centers, rectangle, vertex};
use crate::support::{assert_near, assert_same, grid, inside};

/// The whole canvas, with a depth that runs from -0.5 at the left to 1.5 at the right.
fn ramp() -> [Vertex; 6] {
    rectangle(WHOLE, 0.0, RED).map(|it| Vertex { position: it.position.with_z(it.position.x + 0.5), ..it })
}

#[test]
fn the_near_and_far_planes_cut_triangles() {
    let picture = Shaders::default().render(&Gpu::default(), &ramp(), |pipeline| pipeline);
    assert_same(&picture, &grid(EXTENT, |x, _| if (64..192).contains(&x) { RED } else { CLEAR }));
}

#[test]
fn depth_clamping_replaces_the_near_and_far_planes() {
    let gpu = Gpu::default();
    let depth = gpu.image(vk::Format::D32_SFLOAT, EXTENT).build();
    let color = gpu.image(crate::support::RGBA8, EXTENT).build();
    let pass = scoria_tests::Pass::new(&[color.cleared([0f32; 4]), depth.cleared_depth(0.5, 0)]);
    Shaders::default().draw(&gpu, &pass, &ramp(), |pipeline| {
        pipeline.depth(vk::CompareOp::ALWAYS).rasterization(|state| state.depth_clamp_enable(true))
    });
    assert_near(&depth.read(), &at_centers(|pixel| (pixel.x / 128.0 - 0.5).clamp(0.0, 1.0)), 1e-5);
}

#[test]
fn a_triangle_far_larger_than_the_target_keeps_its_edge() {
    let corners = [vec2(-1e6, 100.0), vec2(1e6, 100.0), vec2(0.0, -1e6)];
    let picture = Shaders::default().render(&Gpu::default(), &corners.map(|at| vertex(at, 0.5, RED)), |it| it);
    assert_same(&picture, &grid(EXTENT, |_, y| if y < 100 { RED } else { CLEAR }));
}

#[test]
fn a_floor_that_passes_behind_the_eye_is_interpolated_in_perspective() {
    // The floor is one unit below the eye, and ends 8 units ahead. Its colour is its position.
    let corner =
        |x: f32, ahead: f32| Vertex { position: vec4(x, 1.0, ahead - 0.5, ahead), color: vec4(x, ahead, 0.0, 1.0) };
    let vertices = [corner(-20.0, 8.0), corner(20.0, 8.0), corner(0.0, -12.0)];
    let picture = Shaders::fragment("", "", "").render(&Gpu::default(), &vertices, |pipeline| pipeline);
    let expected = at_centers(|pixel| {
        let ray = pixel / SIZE * 2.0 - 1.0;
        if ray.y > 1.0 / 8.0 { vec4(ray.x / ray.y, 1.0 / ray.y, 0.0, 1.0) } else { CLEAR }
    });
    assert_near(&picture, &expected, 0.02);
}

#[test]
fn long_lines_with_one_end_behind_the_eye_are_clipped() {
    let lines = [
        [vec4(0.5, -0.7, 1.0, 2.0), vec4(-300.0, 200.0, -50.0, -49.0)],
        [vec4(900.0, 40.0, -1000.0, -999.0), vec4(-3.0, -1.0, 4.0, 5.0)],
        [vec4(1.0, 2.0, 9.0, 10.0), vec4(0.1, -0.9, -20.0, -19.0)],
    ];
    let vertices = Vec::from_iter(lines.as_flattened().iter().map(|&position| Vertex { position, color: RED }));
    let picture =
        Shaders::default().render(&Gpu::default(), &vertices, |it| it.topology(vk::PrimitiveTopology::LINE_LIST));
    assert_follows(&picture, &lines.map(|line| clip(line).map(|end| (end.xy() / end.w + 1.0) / 2.0 * SIZE)));
}

/// The part of a line that is inside the clip volume.
fn clip(line: [Vec4; 2]) -> [Vec4; 2] {
    let planes =
        [Vec4::W + Vec4::X, Vec4::W - Vec4::X, Vec4::W + Vec4::Y, Vec4::W - Vec4::Y, Vec4::Z, Vec4::W - Vec4::Z];
    planes.into_iter().fold(line, |[from, to], plane| {
        let crossing = from.lerp(to, plane.dot(from) / plane.dot(from - to));
        [from, to].map(|end| if plane.dot(end) < 0.0 { crossing } else { end })
    })
}

#[test]
fn clip_distances_cut_and_cull_distances_drop() {
    let shaders = Shaders::vertex(
        "out gl_PerVertex { vec4 gl_Position; float gl_PointSize, gl_ClipDistance[2], gl_CullDistance[1]; };",
        "gl_ClipDistance[0] = position.x + 0.5; gl_ClipDistance[1] = -position.y; gl_CullDistance[0] = position.x",
    );
    // Only the second has every corner left of the middle.
    let vertices = [rectangle(WHOLE, 0.0, RED), rectangle([0, 0, 100, 100], 0.0, GREEN)];
    let picture = shaders.render(&Gpu::default(), vertices.as_flattened(), |pipeline| pipeline);
    assert_same(&picture, &grid(EXTENT, |x, y| if inside([64, 0, 256, 64], x, y) { RED } else { CLEAR }));
}

#[test]
fn clipping_adds_no_edge_and_no_corner_to_an_outline() {
    let gpu = Gpu::default();
    let around = [(-50.0, -50.0), (900.0, -50.0), (-50.0, 900.0)].map(|at| vertex(at.into(), 0.5, RED));
    for mode in [vk::PolygonMode::LINE, vk::PolygonMode::POINT] {
        let image = Shaders::default().render(&gpu, &around, |it| it.rasterization(|state| state.polygon_mode(mode)));
        assert_same(&image, &at_centers(|_| CLEAR));
    }
}
