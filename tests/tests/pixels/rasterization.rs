//! Which pixels triangles, lines and points cover.

use ash::vk::{self, PrimitiveTopology as Topology};
use glam::{Vec2, Vec4, vec2, vec4};
use scoria_tests::{Gpu, Pass, Random};

use crate::support::scene::{
    CLEAR, EXTENT, GREEN, RED, Shaders, Triangle, Vertex, WHOLE, at_centers, on_canvas, rectangle, vertex,
};
use crate::support::{RGBA8, assert_near, assert_same, grid, inside, rect};

#[test]
fn triangles_of_every_size_cover_exact_pixels_in_order() {
    let gpu = Gpu::default();
    for (count, reach) in [(3000, 1.5), (1000, 8.0), (100, 50.0), (8, 300.0)] {
        println!("{count} triangles of reach {reach}");
        let triangles = Triangle::scatter(1, count, reach);
        let picture = Shaders::default().render(&gpu, &Triangle::vertices(&triangles), |pipeline| pipeline);
        assert_same(&picture, &Triangle::paint(&triangles));
    }
}

#[test]
fn a_mesh_shades_each_pixel_once() {
    // Corners on half pixels put many pixel centres exactly on an edge.
    let mut random = Random(2);
    let points = grid([35, 19], |x, y| {
        vec2(x as f32, y as f32) * 8.0 - 8.0 + vec2(random.below(6) as f32, random.below(6) as f32) / 2.0
    });
    let cells =
        grid([34, 18], |x, y| [0, 1, 36, 0, 35, 36].map(|step| vertex(points[(y * 35 + x + step) as usize], 0.0, RED)));
    let shaders = Shaders::fragment(
        "layout(binding = 0) buffer Counts { uint counts[128][256]; };",
        "",
        "atomicAdd(counts[int(gl_FragCoord.y)][int(gl_FragCoord.x)], 1)",
    );
    let gpu = Gpu::default();
    let counts = gpu.buffer(&grid(EXTENT, |_, _| 0u32));
    shaders.render(&gpu, cells.as_flattened(), |pipeline| pipeline.bindings(&[counts.storage()]));
    assert_same(&counts.read(), &grid(EXTENT, |_, _| 1));
}

#[test]
fn a_triangle_that_barely_holds_the_only_pixel_draws_it() {
    let gpu = Gpu::default();
    let target = gpu.image(RGBA8, [1, 1]).build();
    let vertices =
        [(-1.0, 1.01), (1.01, -1.0), (-1.0, -1.0)].map(|(x, y)| Vertex { position: vec4(x, y, 0.0, 1.0), color: RED });
    Shaders::default().draw(&gpu, &Pass::new(&[target.cleared([0f32; 4])]), &vertices, |pipeline| pipeline);
    assert_eq!(target.read::<[u8; 4]>(), [[255, 0, 0, 255]]);
}

#[test]
fn culling_and_front_facing_follow_the_winding() {
    let (gpu, triangles) = (Gpu::default(), Triangle::scatter(3, 60, 30.0));
    let shaders = Shaders::fragment("", "flat", "result.a = float(gl_FrontFacing)");
    for front in [vk::FrontFace::CLOCKWISE, vk::FrontFace::COUNTER_CLOCKWISE] {
        for mode in (0..4).map(vk::CullModeFlags::from_raw) {
            println!("{front:?}, cull {mode:?}");
            let kept = triangles.iter().filter_map(|triangle| {
                let is_front = triangle.is_clockwise() == (front == vk::FrontFace::CLOCKWISE);
                let face = if is_front { vk::CullModeFlags::FRONT } else { vk::CullModeFlags::BACK };
                (!mode.contains(face)).then(|| Triangle { color: triangle.color.with_w(is_front.into()), ..*triangle })
            });
            let picture = shaders.clone().render(&gpu, &Triangle::vertices(&triangles), |it| it.cull(mode, front));
            assert_same(&picture, &Triangle::paint(&Vec::from_iter(kept)));
        }
    }
}

#[test]
fn a_flipped_viewport_and_a_scissor_bound_the_drawing() {
    let gpu = Gpu::default();
    let vertices = gpu.buffer(&[rectangle(WHOLE, 0.5, RED), rectangle([0, 0, 256, 32], 1.0, GREEN)]);
    let viewport = vk::Viewport { x: 20.0, y: 90.0, width: 200.0, height: -80.0, min_depth: 0.75, max_depth: 0.25 };
    let picture = on_canvas(&gpu, |pass| {
        let pipeline = (Shaders::fragment("", "flat", "result.b = gl_FragCoord.z").pipeline(pass))
            .dynamic(&[vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR])
            .build();
        gpu.run(|commands| {
            let placed = commands.viewports(0, &[viewport]).scissors(0, &[rect([3, 33, 131, 127])]);
            placed.pass(pass, |commands| commands.bind(&pipeline).vertices(&vertices).draw(12, 1, 0, 0))
        });
    });
    let expected = grid(EXTENT, |x, y| match (x, y) {
        (20..131, 33..70) => RED.with_z(0.5),
        (20..131, 70..90) => GREEN.with_z(0.25),
        _ => CLEAR,
    });
    assert_near(&picture, &expected, 1e-6);
}

#[test]
fn points_are_squares_with_their_own_coordinates() {
    let points =
        [(vec2(10.5, 10.5), 1.0), (vec2(64.0, 64.0), 16.0), (vec2(200.25, 30.75), 5.0), (vec2(2.0, 126.0), 8.0)];
    let vertices = points.map(|(center, size)| vertex(center, 0.0, Vec4::splat(size)));
    let shaders = Shaders {
        vertex: Shaders::vertex("", "gl_PointSize = given.x").vertex,
        ..Shaders::fragment("", "", "result.xy = gl_PointCoord")
    };
    let picture = shaders.render(&Gpu::default(), &vertices, |pipeline| pipeline.topology(Topology::POINT_LIST));
    let expected = at_centers(|pixel| {
        let within = points.map(|(center, size)| ((pixel - center) / size + 0.5).extend(size).extend(size));
        within.into_iter().find(|it| (0.0..1.0).contains(&it.x) && (0.0..1.0).contains(&it.y)).unwrap_or(CLEAR)
    });
    assert_near(&picture, &expected, 1e-3);
}

#[test]
fn level_and_upright_lines_have_their_width_and_interpolate() {
    let ends = [vec2(10.0, 20.5), vec2(210.0, 20.5), vec2(100.5, 120.0), vec2(100.5, 40.0)];
    let vertices = ends.map(|end| vertex(end, 0.0, vec4(end.x, end.y, 0.0, 1.0)));
    let gpu = Gpu::default();
    for spread in [0, 2] {
        let picture = Shaders::fragment("", "", "").render(&gpu, &vertices, |pipeline| {
            pipeline.topology(Topology::LINE_LIST).rasterization(|state| state.line_width((1 + 2 * spread) as f32))
        });
        // Whether the pixel at each end is drawn is left to the driver.
        let is_end = |x, y| [9, 10, 209, 210].contains(&x) || [39, 40, 119, 120].contains(&y);
        let expected = grid(EXTENT, |x, y| match () {
            () if is_end(x, y) => picture[(y * EXTENT[0] + x) as usize],
            () if inside([10, 20 - spread, 210, 21 + spread], x, y) => vec4(x as f32 + 0.5, 20.5, 0.0, 1.0),
            () if inside([100 - spread, 40, 101 + spread, 120], x, y) => vec4(100.5, y as f32 + 0.5, 0.0, 1.0),
            () => CLEAR,
        });
        assert_near(&picture, &expected, 0.01);
    }
}

#[test]
fn a_line_strip_follows_its_segments() {
    let path = [vec2(5.2, 7.9), vec2(250.1, 30.3), vec2(220.6, 120.4), vec2(120.0, 60.0), vec2(3.3, 110.7)];
    let vertices = path.map(|point| vertex(point, 0.0, RED));
    let picture = Shaders::default().render(&Gpu::default(), &vertices, |it| it.topology(Topology::LINE_STRIP));
    assert_follows(&picture, &Vec::from_iter(path.array_windows().copied()));
}

/// Checks that each drawn pixel is within a pixel of a segment, and each point of a segment near a drawn pixel.
#[track_caller]
pub fn assert_follows(picture: &[Vec4], segments: &[[Vec2; 2]]) {
    let centers = at_centers(|center| center).into_iter().zip(picture);
    let drawn = Vec::from_iter(centers.filter(|(_, color)| **color != CLEAR).map(|(center, _)| center));
    let distance = |point: Vec2, [from, to]: [Vec2; 2]| {
        point.distance(from.lerp(to, ((point - from).dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0)))
    };
    for &pixel in &drawn {
        assert!(segments.iter().any(|&segment| distance(pixel, segment) <= 1.0), "a stray pixel at {pixel}");
    }
    for point in segments.iter().flat_map(|[from, to]| (10..=490).map(|step| from.lerp(*to, step as f32 / 500.0))) {
        assert!(drawn.iter().any(|pixel| (*pixel - point).abs().max_element() <= 1.1), "a gap at {point}");
    }
}
