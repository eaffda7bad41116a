//! What a fragment shader sees and does: interpolation, derivatives and discard.

use glam::{Mat3, Vec3, Vec4, vec2, vec3, vec4};
use scoria_tests::Gpu;

use crate::support::scene::{BLUE, CLEAR, GREEN, RED, Shaders, Triangle, Vertex, at_centers, vertex};
use crate::support::{assert_near, assert_same};

#[test]
fn inputs_are_interpolated_with_and_without_perspective() {
    let triangle = Triangle { corners: [vec2(5.0, 3.0), vec2(250.0, 40.0), vec2(60.0, 125.0)], depth: 0.0, color: RED };
    let (depths, ws) = (vec3(0.1, 0.5, 0.9), vec3(1.0, 4.0, 8.0));
    let vertices = [0, 1, 2].map(|index| {
        let Vertex { position, color } = vertex(triangle.corners[index], depths[index], [RED, GREEN, BLUE][index]);
        Vertex { position: position * ws[index], color }
    });
    let [a, b, c] = triangle.corners.map(|corner| corner.extend(1.0));
    let to_weights = Mat3::from_cols(a, b, c).inverse();

    let gpu = Gpu::default();
    let check = |qualifier, body, expected: &dyn Fn(Vec3, glam::Vec2) -> Vec4| {
        println!("{qualifier} {body}");
        let picture = Shaders::fragment("", qualifier, body).render(&gpu, &vertices, |pipeline| pipeline);
        let shade =
            |at: glam::Vec2| if triangle.covers(at) { expected(to_weights * at.extend(1.0), at) } else { CLEAR };
        assert_near(&picture, &at_centers(shade), 1e-4);
    };
    check("smooth", "", &|weights, _| (weights / ws / (weights / ws).element_sum()).extend(1.0));
    check("noperspective", "", &|weights, _| weights.extend(1.0));
    check("flat", "", &|_, _| RED);
    check("", "result = gl_FragCoord", &|weights, at| {
        vec4(at.x, at.y, weights.dot(depths), (weights / ws).element_sum())
    });
}

#[test]
fn derivatives_hold_at_the_edges_of_small_triangles() {
    let body = "vec2 at = gl_FragCoord.xy;
        result = vec4(dFdxFine(at.x * at.y), dFdyFine(at.y * at.y), fwidth(2.0 * at.x - 3.0 * at.y), dFdx(color.x))";
    let triangles = Triangle::scatter(1, 1500, 3.0);
    let picture = Shaders::fragment("", "flat", body).render(&Gpu::default(), &Triangle::vertices(&triangles), |it| it);
    let expected = at_centers(|at| match Triangle::topmost(&triangles, at) {
        color if color == CLEAR => CLEAR,
        _ => vec4(at.y, 4.0 * (at.y / 2.0).floor() + 2.0, 5.0, 0.0),
    });
    assert_near(&picture, &expected, 1e-2);
}

#[test]
fn discarded_fragments_leave_what_was_there() {
    let body = "for (int i = 0; i < int(gl_FragCoord.x) % 4; i++) if (color.r > 0.5 && i == 1) discard";
    let triangles = Triangle::scatter(2, 100, 40.0);
    let picture = Shaders::fragment("", "flat", body).render(&Gpu::default(), &Triangle::vertices(&triangles), |it| it);
    let dim = Vec::from_iter(triangles.iter().copied().filter(|triangle| triangle.color.x <= 0.5));
    assert_same(&picture, &at_centers(|at| Triangle::topmost(if at.x % 4.0 > 2.0 { &dim } else { &triangles }, at)));
}

#[test]
fn blocks_arrays_matrices_and_packed_components_cross_the_interface() {
    let interface = |direction| {
        format!(
            "layout(location = 1) {direction} Block {{ mat2 matrix; flat int numbers[2]; }} block;
            layout(location = 5, component = 0) {direction} float low;
            layout(location = 5, component = 2) {direction} vec2 high;"
        )
    };
    let write = "block.matrix = mat2(given); block.numbers = int[](-7, 9); low = 3.0; high = vec2(4.0, 5.0)";
    let read = "result = vec4(block.matrix[1], block.numbers[int(gl_FragCoord.x) & 1], low * high.y)";
    let shaders = Shaders {
        vertex: Shaders::vertex(&interface("out"), write).vertex,
        ..Shaders::fragment(&interface("in"), "", read)
    };
    let triangles = Triangle::scatter(3, 50, 40.0);
    let expected = at_centers(|at| match Triangle::topmost(&triangles, at) {
        color if color == CLEAR => CLEAR,
        color => vec4(color.z, color.w, if at.x % 2.0 < 1.0 { -7.0 } else { 9.0 }, 15.0),
    });
    assert_near(&shaders.render(&Gpu::default(), &Triangle::vertices(&triangles), |it| it), &expected, 1e-4);
}
