//! Blend factors and operations, write masks and several render targets.

use ash::vk::{self, BlendFactor as Factor, BlendOp};
use glam::{Vec4, vec4};
use scoria_tests::{ALPHA_BLEND, Gpu, NO_BLEND, Pass, Random};

use crate::support::scene::{EXTENT, FULL_SCREEN, Shaders, Triangle, WHOLE, at_centers, rectangle};
use crate::support::{RGBA8, assert_near, assert_same, from_unorm8, from_unorm8s, grid, to_linear};

const SOURCE: Vec4 = vec4(0.9, 0.2, 0.55, 0.35);
const SECOND_SOURCE: Vec4 = vec4(0.15, 0.65, 0.3, 0.8);
const CONSTANT: Vec4 = vec4(0.3, 0.75, 0.1, 0.6);

fn weight(factor: Factor, destination: Vec4) -> Vec4 {
    let alpha = |color: Vec4| Vec4::splat(color.w);
    match factor {
        Factor::ZERO => Vec4::ZERO,
        Factor::ONE => Vec4::ONE,
        Factor::SRC_COLOR => SOURCE,
        Factor::DST_COLOR => destination,
        Factor::SRC_ALPHA => alpha(SOURCE),
        Factor::DST_ALPHA => alpha(destination),
        Factor::CONSTANT_COLOR => CONSTANT,
        Factor::CONSTANT_ALPHA => alpha(CONSTANT),
        Factor::SRC_ALPHA_SATURATE => Vec4::splat(SOURCE.w.min(1.0 - destination.w)).with_w(1.0),
        Factor::SRC1_COLOR => SECOND_SOURCE,
        Factor::SRC1_ALPHA => alpha(SECOND_SOURCE),
        // Each ONE_MINUS factor comes straight after its opposite.
        _ => 1.0 - weight(Factor::from_raw(factor.as_raw() - 1), destination),
    }
}

fn blended(source: Factor, operation: BlendOp, destination: Factor, old: Vec4) -> Vec4 {
    let (new_part, old_part) = (SOURCE * weight(source, old), old * weight(destination, old));
    let result = match operation {
        BlendOp::ADD => new_part + old_part,
        BlendOp::SUBTRACT => new_part - old_part,
        BlendOp::REVERSE_SUBTRACT => old_part - new_part,
        BlendOp::MIN => SOURCE.min(old),
        _ => SOURCE.max(old),
    };
    result.clamp(Vec4::ZERO, Vec4::ONE)
}

#[test]
fn every_factor_and_operation_follows_its_formula() {
    let fragment = "
        layout(push_constant) uniform Colors { vec4 colors[2]; };
        layout(location = 0, index = 0) out vec4 first;
        layout(location = 0, index = 1) out vec4 second;
        void main() { first = colors[0]; second = colors[1]; }";
    let (gpu, old) = (Gpu::default(), Random(1).values::<[u8; 4]>(19 * 7));
    for round in 0..21 {
        let factor = |step: i32| Factor::from_raw((round + step) % 19);
        let operation =
            |step: i32| BlendOp::from_raw(if round < 19 { (round + step) % 3 } else { 3 + (round + step) % 2 });
        let blend = (ALPHA_BLEND.src_color_blend_factor(factor(0)).dst_color_blend_factor(factor(7)))
            .src_alpha_blend_factor(factor(3))
            .dst_alpha_blend_factor(factor(12))
            .color_blend_op(operation(0))
            .alpha_blend_op(operation(1));
        println!("{blend:?}");
        let target = gpu.image(RGBA8, [19, 7]).with(&old);
        let pass = Pass::new(&[target.loaded()]);
        let pipeline =
            pass.pipeline(FULL_SCREEN, fragment).blend(blend).dynamic(&[vk::DynamicState::BLEND_CONSTANTS]).build();
        gpu.run(|commands| {
            let bound = commands.bind(&pipeline).push([SOURCE, SECOND_SOURCE]).blend_constants(&CONSTANT.to_array());
            bound.pass(&pass, |commands| commands.draw(3, 1, 0, 0))
        });
        let expected = from_unorm8s(&old).into_iter().map(|old| {
            blended(factor(0), operation(0), factor(7), old).with_w(blended(factor(3), operation(1), factor(12), old).w)
        });
        assert_near(&from_unorm8s(&target.read()), &Vec::from_iter(expected), 1.6 / 255.0);
    }
}

/// `new` over `old`, as [`ALPHA_BLEND`] has it.
fn over(old: Vec4, new: Vec4) -> Vec4 {
    new.with_w(1.0) * new.w + old * (1.0 - new.w)
}

#[test]
fn overlapping_small_triangles_blend_in_order() {
    let (gpu, triangles) = (Gpu::default(), Triangle::scatter(2, 3000, 12.0));
    let target = gpu.image(RGBA8, EXTENT).build();
    let pass = Pass::new(&[target.cleared([0f32; 4])]);
    Shaders::default().draw(&gpu, &pass, &Triangle::vertices(&triangles), |pipeline| pipeline.blend(ALPHA_BLEND));
    let expected =
        at_centers(|at| triangles.iter().filter(|it| it.covers(at)).map(|it| it.color).fold(Vec4::ZERO, over));
    assert_near(&from_unorm8s(&target.read()), &expected, 3.0 / 255.0);
}

#[test]
fn srgb_targets_blend_in_linear_light() {
    let (gpu, old) = (Gpu::default(), Random(3).values::<[u8; 4]>(256));
    let target = gpu.image(vk::Format::R8G8B8A8_SRGB, [16, 16]).with(&old);
    let vertices = rectangle(WHOLE, 0.0, SOURCE);
    Shaders::default().draw(&gpu, &Pass::new(&[target.loaded()]), &vertices, |pipeline| pipeline.blend(ALPHA_BLEND));
    let linear = |texels: &[[u8; 4]]| Vec::from_iter(texels.iter().map(|&texel| to_linear(from_unorm8(texel))));
    assert_near(&linear(&target.read()), &Vec::from_iter(linear(&old).into_iter().map(|old| over(old, SOURCE))), 0.01);
}

#[test]
fn each_render_target_has_its_own_format_blend_and_mask() {
    let fragment = "
        layout(location = 0) out vec4 masked;
        layout(location = 1) out uvec2 place;
        layout(location = 2) out vec4 summed;
        layout(location = 3) out int negative;
        void main() { masked = vec4(1.0); place = uvec2(gl_FragCoord.xy); summed = vec4(300, -2, 0.5, 1); negative = -5; }";
    let (gpu, extent) = (Gpu::default(), [70, 35]);
    let formats =
        [vk::Format::B8G8R8A8_UNORM, vk::Format::R16G16_UINT, vk::Format::R16G16B16A16_SFLOAT, vk::Format::R8_SINT];
    let targets = formats.map(|format| gpu.image(format, extent).build());
    let pass = Pass::new(&targets.map(|target| target.cleared([0; 4])));
    let pipeline = (pass.pipeline(FULL_SCREEN, fragment))
        .blend(NO_BLEND.color_write_mask(vk::ColorComponentFlags::R | vk::ColorComponentFlags::A))
        .blend(NO_BLEND)
        .blend(ALPHA_BLEND.dst_color_blend_factor(Factor::ONE))
        .build();
    gpu.run(|commands| commands.pass(&pass, |commands| commands.bind(&pipeline).draw(3, 3, 0, 0)));
    assert_same(&targets[0].read(), &grid(extent, |_, _| [0u8, 0, 255, 255]));
    assert_same(&targets[1].read(), &grid(extent, |x, y| [x as u16, y as u16]));
    assert_same(
        &targets[2].read(),
        &grid(extent, |_, _| [900.0, -6.0, 1.5, 1.0].map(|it| half::f16::from_f32(it).to_bits())),
    );
    assert_same(&targets[3].read(), &grid(extent, |_, _| -5i8));
}
