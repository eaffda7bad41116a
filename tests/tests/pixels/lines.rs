//! The modes of lines, and stipple patterns.

use ash::ext::line_rasterization;
use ash::vk::{self, LineRasterizationModeKHR as Mode, PrimitiveTopology};
use glam::{Vec2, Vec4, vec2, vec4};
use scoria_tests::Gpu;

use crate::support::scene::{CLEAR, EXTENT, RED, SIZE, Shaders, Vertex, at_centers, vertex};
use crate::support::{assert_alike, assert_near, assert_same, grid};

type Style = vk::PipelineRasterizationLineStateCreateInfoKHR<'static>;

const MODES: [Mode; 3] = [Mode::RECTANGULAR, Mode::BRESENHAM, Mode::RECTANGULAR_SMOOTH];
const PATTERN: u16 = 0b1100_1010_0111_0001;

fn open() -> Gpu {
    Gpu::with_extensions(&[line_rasterization::NAME])
}

fn solid(mode: Mode) -> Style {
    Style::default().line_rasterization_mode(mode)
}

fn stippled(mode: Mode, factor: u32) -> Style {
    solid(mode).stippled_line_enable(true).line_stipple_factor(factor).line_stipple_pattern(PATTERN)
}

fn is_on(pixels: u32, factor: u32) -> bool {
    PATTERN >> (pixels / factor % 16) & 1 != 0
}

fn strip(gpu: &Gpu, style: Style, vertices: &[Vertex]) -> Vec<Vec4> {
    Shaders::default()
        .render(gpu, vertices, |it| it.topology(PrimitiveTopology::LINE_STRIP).rasterization_extension(style))
}

fn red(points: impl IntoIterator<Item = Vec2>) -> Vec<Vertex> {
    points.into_iter().map(|point| vertex(point, 0.5, RED)).collect()
}

#[test]
fn a_stipple_pattern_goes_on_along_a_strip_in_every_mode() {
    let (gpu, vertices) = (open(), red([10.0, 17.0, 100.0, 200.0].map(|x| vec2(x, 5.5))));
    let expected = grid(EXTENT, |x, y| if y == 5 && (10..200).contains(&x) && is_on(x - 10, 3) { 1.0 } else { 0.0 });
    for mode in MODES {
        assert_alike(&strip(&gpu, stippled(mode, 3), &vertices), &expected, |actual, alpha| {
            (actual.w - alpha).abs() < 0.01
        });
    }
}

#[test]
fn a_stipple_pattern_goes_on_through_thousands_of_segments() {
    // The strip runs to and fro in the first row, and then down the first column.
    const TURNS: u32 = 7000;
    let points = (0..=TURNS).map(|turn| vec2(0.5 + (turn % 2 * 3) as f32, 0.5)).chain([vec2(0.5, 100.5)]);
    let image = strip(&open(), stippled(Mode::BRESENHAM, 1), &red(points));
    let column = Vec::from_iter((1..100).map(|y| image[(y * EXTENT[0]) as usize] == RED));
    assert_same(&column, &Vec::from_iter((1..100).map(|y| is_on(3 * TURNS + y, 1))));
}

#[test]
fn a_bresenham_line_has_the_pixel_that_it_starts_in_and_not_the_one_that_it_ends_in() {
    let gpu = open();
    for (from, to, columns) in [(3.7, 9.7, 3..9), (3.3, 9.3, 3..9), (9.3, 3.3, 4..10), (9.5, 3.5, 4..10)] {
        let image = strip(&gpu, solid(Mode::BRESENHAM), &red([vec2(from, 2.5), vec2(to, 2.5)]));
        assert_same(&image, &grid(EXTENT, |x, y| if y == 2 && columns.contains(&x) { RED } else { CLEAR }));
    }
}

#[test]
fn a_smooth_line_has_its_coverage_in_alpha() {
    let image = strip(&open(), solid(Mode::RECTANGULAR_SMOOTH), &red([vec2(10.25, 5.75), vec2(20.0, 5.75)]));
    let overlap = |center: f32, low: f32, high: f32| ((center + 0.5).min(high) - (center - 0.5).max(low)).max(0.0);
    let expected = at_centers(|at| Vec4::W * overlap(at.x, 10.25, 20.0) * overlap(at.y, 5.25, 6.25));
    assert_near(&Vec::from_iter(image.iter().map(|&pixel| pixel * Vec4::W)), &expected, 0.01);
}

#[test]
fn a_long_line_from_behind_the_camera_lies_where_the_host_clips_it() {
    let gpu = open();
    let front = vec4(-0.4, 0.3, 0.5, 1.0);
    for behind in [vec4(900.0, -300.0, -2000.0, -1000.0), vec4(-50.0, 70.0, -30.0, -20.0), vec4(0.2, -0.5, -3.0, -2.0)]
    {
        let near = front.lerp(behind, front.z / (front.z - behind.z));
        let [from, to] = [front, near].map(|end| (vec2(end.x, end.y) / end.w + 1.0) / 2.0 * SIZE);
        let distance = |at: Vec2| {
            at.distance(from.lerp(to, ((at - from).dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0)))
        };
        for (mode, ends) in MODES.into_iter().flat_map(|mode| [(mode, [front, behind]), (mode, [behind, front])]) {
            let image = strip(&gpu, solid(mode), &ends.map(|position| Vertex { position, color: RED }));
            let is_inner = |at: Vec2| at.distance(from).min(at.distance(to)) > 2.0;
            let centers = at_centers(|at| at);
            assert!(image.iter().any(|pixel| pixel.w > 0.0));
            assert_alike(&image, &centers, |pixel, &at| {
                if pixel.w > 0.0 { distance(at) < 1.2 } else { distance(at) > 0.3 || !is_inner(at) }
            });
        }
    }
}
