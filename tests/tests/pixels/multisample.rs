//! Four samples a pixel: coverage, masks, per-sample shading and resolves.

use ash::vk;
use glam::{Vec2, Vec4, vec2, vec4};
use scoria_tests::{Gpu, GraphicsBuilder, Image, Pass, Subpass, sampler_info};

use crate::support::scene::{
    CLEAR, EXTENT, RED, Shaders, Triangle, Vertex, WHOLE, at_centers, fill, on_canvas, rectangle,
};
use crate::support::{RGBA8, assert_near, assert_same, from_unorm8s, grid};

/// The standard sample positions, from the centre of the pixel.
const SAMPLES: [Vec2; 4] = [vec2(-0.125, -0.375), vec2(0.375, -0.125), vec2(-0.375, 0.125), vec2(0.125, 0.375)];

fn draw<'g>(
    gpu: &'g Gpu,
    shaders: Shaders,
    vertices: &[Vertex],
    configure: impl FnOnce(GraphicsBuilder) -> GraphicsBuilder,
) -> Image<'g> {
    let target = gpu.image(RGBA8, EXTENT).multisampled().build();
    shaders.draw(gpu, &Pass::new(&[target.cleared([0f32; 4])]), vertices, configure);
    target
}

/// The red channel of each of a pixel's four samples.
fn reds(gpu: &Gpu, image: &Image) -> Vec<Vec4> {
    let fragment = "
        layout(binding = 0) uniform sampler2DMS image;
        layout(location = 0) out vec4 result;
        void main() {
            for (int i = 0; i < textureSamples(image); i++) result[i] = texelFetch(image, ivec2(gl_FragCoord.xy), i).r;
        }";
    let bindings = [image.sampled(sampler_info(vk::Filter::NEAREST, vk::SamplerAddressMode::REPEAT))];
    on_canvas(gpu, |pass| fill(gpu, pass, fragment, &bindings))
}

#[test]
fn slanted_edges_cover_the_standard_sample_positions() {
    let (gpu, triangles) = (Gpu::default(), [Triangle::scatter(1, 20, 90.0), Triangle::scatter(2, 300, 3.0)].concat());
    let image = draw(&gpu, Shaders::default(), &Triangle::vertices(&triangles), |pipeline| pipeline);
    let expected = at_centers(|at| Vec4::from(SAMPLES.map(|offset| Triangle::topmost(&triangles, at + offset).x)));
    assert_near(&reds(&gpu, &image), &expected, 1e-5);
}

#[test]
fn both_resolves_average_the_depth_tested_samples() {
    let (gpu, mut triangles) = (Gpu::default(), Triangle::scatter(3, 80, 50.0));
    let [color, depth] = [RGBA8, vk::Format::D32_SFLOAT].map(|format| gpu.image(format, EXTENT).multisampled().build());
    let [in_pass, by_command] = [(); 2].map(|()| gpu.image(RGBA8, EXTENT).build());
    let subpass = Subpass { colors: vec![0], depth: Some(1), resolves: vec![2], ..Subpass::default() };
    let attachments = [color.cleared([0f32; 4]), depth.cleared_depth(1.0, 0), in_pass.loaded()];
    let pass = Pass::builder(&attachments).subpasses(&[subpass]).build();
    Shaders::default().draw(&gpu, &pass, &Triangle::vertices(&triangles), |it| it.depth(vk::CompareOp::LESS_OR_EQUAL));
    gpu.run(|commands| commands.resolve(&color, &by_command));

    triangles.sort_by(|a, b| b.depth.total_cmp(&a.depth));
    let expected = at_centers(|at| SAMPLES.iter().map(|offset| Triangle::topmost(&triangles, at + offset) / 4.0).sum());
    assert_near(&from_unorm8s(&in_pass.read()), &expected, 1.01 / 255.0);
    assert_near(&from_unorm8s(&by_command.read()), &expected, 1.01 / 255.0);
}

#[test]
fn the_pipeline_and_shader_masks_both_remove_samples() {
    let (gpu, shaders) = (Gpu::default(), Shaders::fragment("", "flat", "gl_SampleMask[0] = int(gl_FragCoord.x)"));
    let image = draw(&gpu, shaders, &rectangle(WHOLE, 0.0, RED), |pipeline| pipeline.sample_mask(0b1011));
    let expected = grid(EXTENT, |x, _| Vec4::from([0, 1, 2, 3].map(|sample| ((x & 0b1011) >> sample & 1) as f32)));
    assert_same(&reds(&gpu, &image), &expected);
}

#[test]
fn alpha_to_coverage_covers_in_proportion() {
    let (gpu, shaders) =
        (Gpu::default(), Shaders::fragment("", "flat", "result.a = floor(gl_FragCoord.x / 100.0) / 2.0"));
    let image = draw(&gpu, shaders, &rectangle(WHOLE, 0.0, RED), |pipeline| pipeline.alpha_to_coverage());
    let counts = Vec::from_iter(reds(&gpu, &image).iter().map(|samples| samples.element_sum()));
    assert_same(&counts, &grid(EXTENT, |x, _| (x / 100 * 2) as f32));
}

#[test]
fn sample_shading_interpolates_at_each_sample() {
    // The colour is the position in pixels.
    let vertices = rectangle(WHOLE, 0.0, CLEAR).map(|it| Vertex { color: (it.position + 1.0) * 128.0, ..it });
    let shaders = Shaders::fragment(
        "",
        "sample",
        "result.r = fract(color.x) / 2.0 + gl_SamplePosition.y / 4.0 + gl_SampleID / 32.0",
    );
    let gpu = Gpu::default();
    let image = draw(&gpu, shaders, &vertices, |pipeline| pipeline);
    let expected =
        Vec4::from(SAMPLES.map(|at| (at.x + 0.5) / 2.0 + (at.y + 0.5) / 4.0)) + vec4(0.0, 1.0, 2.0, 3.0) / 32.0;
    assert_near(&reds(&gpu, &image), &grid(EXTENT, |_, _| expected), 1.0 / 255.0);
}
