//! The depth and stencil tests.

use ash::vk::{self, CompareOp, StencilOp};
use glam::Vec4;
use scoria_tests::{Gpu, Image, Pass, Random};

use crate::support::scene::{
    CLEAR, COMPARE_OPS, EXTENT, GREEN, RED, Shaders, Triangle, Vertex, WHOLE, at_centers, rectangle,
};
use crate::support::{RGBA32F, assert_near, assert_same, grid, inside};

/// A colour and a depth image, and a pass that clears them.
struct Targets<'g> {
    color: Image<'g>,
    depth: Image<'g>,
    pass: Pass<'g>,
}

impl<'g> Targets<'g> {
    fn new(gpu: &'g Gpu, format: vk::Format, depth_value: f32, stencil: u32) -> Self {
        let [color, depth] = [RGBA32F, format].map(|format| gpu.image(format, EXTENT).build());
        Self {
            color,
            depth,
            pass: Pass::new(&[color.cleared(CLEAR.to_array()), depth.cleared_depth(depth_value, stencil)]),
        }
    }

    fn depths(&self) -> Vec<f32> {
        let aspect = vk::ImageAspectFlags::DEPTH;
        match self.depth.info.format {
            vk::Format::D16_UNORM => self.depth.read::<u16>().into_iter().map(|it| f32::from(it) / 65535.0).collect(),
            vk::Format::D24_UNORM_S8_UINT => {
                self.depth.read_part::<u32>(0, aspect).iter().map(|it| (it & 0xff_ffff) as f32 / 16_777_215.0).collect()
            }
            _ => self.depth.read_part(0, aspect),
        }
    }

    fn stencils(&self) -> Vec<u8> {
        self.depth.read_part(0, vk::ImageAspectFlags::STENCIL)
    }
}

/// Each covered pixel's colour and depth after `triangles` are tested by `passes` against a depth of `start`.
fn depth_tested(triangles: &[Triangle], start: f32, passes: fn(&f32, &f32) -> bool) -> (Vec<Vec4>, Vec<f32>) {
    let resolve = |at| {
        triangles.iter().filter(|triangle| triangle.covers(at)).fold((CLEAR, start), |(color, depth), triangle| {
            if passes(&triangle.depth, &depth) { (triangle.color, triangle.depth) } else { (color, depth) }
        })
    };
    at_centers(resolve).into_iter().unzip()
}

#[test]
fn every_comparison_holds_over_large_and_small_triangles() {
    let gpu = Gpu::default();
    let mut triangles = [Triangle::scatter(1, 20, 250.0), Triangle::scatter(2, 200, 10.0)].concat();
    let mut random = Random(3);
    triangles.sort_by_cached_key(|_| random.bits());
    // Few depths make many ties.
    triangles.iter_mut().for_each(|triangle| triangle.depth = (triangle.depth * 8.0).round() / 8.0);
    for (compare, passes) in COMPARE_OPS {
        println!("{compare:?}");
        let targets = Targets::new(&gpu, vk::Format::D32_SFLOAT, 0.5, 0);
        Shaders::default().draw(&gpu, &targets.pass, &Triangle::vertices(&triangles), |it| it.depth(compare));
        let (colors, depths) = depth_tested(&triangles, 0.5, passes);
        assert_same(&targets.color.read(), &colors);
        assert_same(&targets.depths(), &depths);
    }
}

#[test]
fn each_depth_format_survives_between_passes() {
    let (gpu, triangles) = (Gpu::default(), Triangle::scatter(4, 120, 60.0));
    let (colors, depths) = depth_tested(&triangles, 1.0, f32::lt);
    for format in [vk::Format::D16_UNORM, vk::Format::D24_UNORM_S8_UINT, vk::Format::D32_SFLOAT_S8_UINT] {
        println!("{format:?}");
        let targets = Targets::new(&gpu, format, 1.0, 0);
        let resumed = Pass::new(&[targets.color.loaded(), targets.depth.loaded()]);
        for (pass, half) in [&targets.pass, &resumed].into_iter().zip(triangles.chunks(60)) {
            Shaders::default().draw(&gpu, pass, &Triangle::vertices(half), |it| it.depth(CompareOp::LESS));
        }
        assert_same(&targets.color.read(), &colors);
        assert_near(&targets.depths(), &depths, 1.0 / 65535.0);
    }
}

#[test]
fn a_depth_prepass_matches_the_pass_that_shades() {
    let gpu = Gpu::default();
    let targets = Targets::new(&gpu, vk::Format::D32_SFLOAT, 1.0, 0);
    // The two slopes cross in the middle.
    let sloped = |color, slope: f32| {
        rectangle(WHOLE, 0.0, color)
            .map(|it| Vertex { position: it.position.with_z(0.5 + it.position.x * slope), ..it })
    };
    let vertices = gpu.buffer(&[sloped(RED, 0.3), sloped(GREEN, -0.2)]);
    let shaders = Shaders::vertex("invariant gl_Position;", "");
    let prepass = (targets.pass.depth_pipeline(shaders.vertex.as_str()))
        .vertices::<Vertex>(&[(RGBA32F, 0), (RGBA32F, 16)])
        .blend(scoria_tests::NO_BLEND.color_write_mask(vk::ColorComponentFlags::empty()))
        .depth(CompareOp::LESS)
        .build();
    let shade = shaders.pipeline(&targets.pass).depth(CompareOp::EQUAL).depth_read_only().build();
    gpu.run(|commands| {
        let bound = commands.vertices(&vertices);
        bound.pass(&targets.pass, |commands| commands.bind(&prepass).draw(12, 1, 0, 0).bind(&shade).draw(12, 1, 0, 0))
    });
    assert_same(&targets.color.read(), &grid(EXTENT, |x, _| if x < 128 { RED } else { GREEN }));
}

#[test]
fn shaders_that_write_depth_or_discard_are_tested_late() {
    let gpu = Gpu::default();
    let targets = Targets::new(&gpu, vk::Format::D32_SFLOAT, 0.5, 0);
    let body = "if (gl_FragCoord.y > 100.0) discard; gl_FragDepth = gl_FragCoord.x / 256.0";
    let vertices = rectangle(WHOLE, 0.9, RED);
    Shaders::fragment("", "flat", body).draw(&gpu, &targets.pass, &vertices, |it| it.depth(CompareOp::LESS));
    let passed = |x, y| inside([0, 0, 128, 100], x, y);
    assert_same(&targets.color.read(), &grid(EXTENT, |x, y| if passed(x, y) { RED } else { CLEAR }));
    assert_same(&targets.depths(), &grid(EXTENT, |x, y| if passed(x, y) { (x as f32 + 0.5) / 256.0 } else { 0.5 }));
}

#[test]
fn hidden_fragments_have_side_effects_unless_tests_are_early() {
    let gpu = Gpu::default();
    let vertices = [0.25, 0.75, 0.125].map(|depth| rectangle([0, 0, 100, 100], depth, RED));
    for (mode, layers) in [("", 3), ("layout(early_fragment_tests) in;", 2)] {
        let (targets, count) = (Targets::new(&gpu, vk::Format::D16_UNORM, 1.0, 0), gpu.zeroed::<u32>(1));
        let declarations = format!("{mode} layout(binding = 0) buffer Count {{ uint count; }};");
        Shaders::fragment(&declarations, "", "atomicAdd(count, 1)").draw(
            &gpu,
            &targets.pass,
            vertices.as_flattened(),
            |it| it.depth(CompareOp::LESS).bindings(&[count.storage()]),
        );
        assert_eq!(count.read(), [layers * 100 * 100], "{mode}");
    }
}

#[test]
fn depth_bias_has_a_constant_and_a_slope_part() {
    let gpu = Gpu::default();
    let targets = Targets::new(&gpu, vk::Format::D16_UNORM, 1.0, 0);
    let vertices =
        rectangle(WHOLE, 0.0, RED).map(|it| Vertex { position: it.position.with_z(0.25 + it.position.y / 4.0), ..it });
    Shaders::default().draw(&gpu, &targets.pass, &vertices, |it| it.depth(CompareOp::ALWAYS).depth_bias(100.0, 8.0));
    // The unit of the constant part may be one or two steps of the format.
    assert_near(&targets.depths(), &at_centers(|at| (at.y + 8.0) / 256.0 + 150.0 / 65536.0), 52.0 / 65536.0);
}

#[test]
fn every_stencil_operation_applies_to_its_outcome_and_face() {
    const REFERENCE: u8 = 0xa6;
    type Update = fn(u8) -> u8;
    let operations: [(StencilOp, Update); 8] = [
        (StencilOp::KEEP, |old| old),
        (StencilOp::ZERO, |_| 0),
        (StencilOp::REPLACE, |_| REFERENCE),
        (StencilOp::INCREMENT_AND_CLAMP, |old| old.saturating_add(1)),
        (StencilOp::DECREMENT_AND_CLAMP, |old| old.saturating_sub(1)),
        (StencilOp::INVERT, |old| !old),
        (StencilOp::INCREMENT_AND_WRAP, |old| old.wrapping_add(1)),
        (StencilOp::DECREMENT_AND_WRAP, |old| old.wrapping_sub(1)),
    ];
    let (gpu, triangles) = (Gpu::default(), Triangle::scatter(5, 80, 70.0));
    for (round, (compare_op, passes)) in COMPARE_OPS.into_iter().enumerate() {
        println!("{compare_op:?}");
        // Each face has operations for a stencil failure, a depth failure and a pass, and a write mask.
        let faces = [(0, 0xff), (3, 0x3d)]
            .map(|(first, mask)| ([0, 1, 2].map(|it| operations[(round + first + it) % 8]), mask));
        let [front, back] = faces.map(|([fail, depth_fail, pass], write_mask)| vk::StencilOpState {
            fail_op: fail.0,
            depth_fail_op: depth_fail.0,
            pass_op: pass.0,
            compare_op,
            compare_mask: 0x0f,
            write_mask: u32::from(write_mask),
            reference: REFERENCE.into(),
        });
        let start = [0, 0xff, 0x16][round % 3];
        let targets = Targets::new(&gpu, vk::Format::D32_SFLOAT_S8_UINT, 0.5, start.into());
        Shaders::default().draw(&gpu, &targets.pass, &Triangle::vertices(&triangles), |pipeline| {
            pipeline.depth(CompareOp::LESS).depth_read_only().stencil(front, back)
        });

        let step = |(color, old): (Vec4, u8), triangle: &Triangle| {
            let (operations, mask): (_, u8) = faces[usize::from(triangle.is_clockwise())];
            let passed = passes(&f32::from(REFERENCE & 0x0f), &f32::from(old & 0x0f));
            let outcome = if passed { 1 + usize::from(triangle.depth < 0.5) } else { 0 };
            (if outcome == 2 { triangle.color } else { color }, operations[outcome].1(old) & mask | old & !mask)
        };
        let resolve = |at| triangles.iter().filter(|triangle| triangle.covers(at)).fold((CLEAR, start), step);
        let (colors, stencils): (Vec<_>, Vec<_>) = at_centers(resolve).into_iter().unzip();
        assert_same(&targets.stencils(), &stencils);
        assert_same(&targets.color.read(), &colors);
    }
}

#[test]
fn a_dynamic_stencil_reference_changes_between_draws() {
    let gpu = Gpu::default();
    let targets = Targets::new(&gpu, vk::Format::D24_UNORM_S8_UINT, 1.0, 3);
    let replace =
        vk::StencilOpState::default().compare_op(CompareOp::ALWAYS).pass_op(StencilOp::REPLACE).write_mask(0xff);
    let pipeline = (Shaders::default().pipeline(&targets.pass))
        .stencil(replace, replace)
        .dynamic(&[vk::DynamicState::STENCIL_REFERENCE])
        .build();
    let vertices = gpu.buffer(&[rectangle([0, 0, 200, 128], 0.0, RED), rectangle([0, 0, 70, 128], 0.0, RED)]);
    let both = vk::StencilFaceFlags::FRONT_AND_BACK;
    gpu.run(|commands| {
        commands.bind(&pipeline).vertices(&vertices).pass(&targets.pass, |commands| {
            commands.stencil_reference(both, 2).draw(6, 1, 0, 0).stencil_reference(both, 1).draw(6, 1, 6, 0)
        })
    });
    assert_same(&targets.stencils(), &grid(EXTENT, |x, _| 1 + u8::from(x >= 70) + u8::from(x >= 200)));
    assert_same(&targets.depths(), &grid(EXTENT, |_, _| 1.0));
}
