//! Load and store operations, clears inside a pass, subpasses and multiview.

use ash::vk;
use glam::{Vec4, vec4};
use scoria_tests::{Gpu, Pass, Random, Subpass, sampler_info};

use crate::support::scene::{
    BLUE, CLEAR, EXTENT, FULL_SCREEN, GREEN, RED, Shaders, Triangle, WHOLE, at_centers, fill, on_canvas, rectangle,
};
use crate::support::{RGBA8, RGBA32F, assert_near, assert_same, grid, inside, rect};

#[test]
fn a_pass_touches_only_its_render_area() {
    let (gpu, extent, area) = (Gpu::default(), [203, 151], [37, 5, 170, 133]);
    let old = Random(1).values::<[u8; 4]>(203 * 151);
    let target = gpu.image(RGBA8, extent).with(&old);
    let mut pass = Pass::new(&[target.cleared([0.0f32, 0.2, 1.0, 1.0])]);
    pass.area = rect(area);
    gpu.run(|commands| commands.pass(&pass, |commands| commands));
    let expected =
        grid(extent, |x, y| if inside(area, x, y) { [0, 51, 255, 255] } else { old[(y * 203 + x) as usize] });
    assert_same(&target.read(), &expected);
}

#[test]
fn attachment_clears_are_ordered_with_draws() {
    let gpu = Gpu::default();
    let [color, depth] = [RGBA32F, vk::Format::D16_UNORM].map(|format| gpu.image(format, EXTENT).build());
    let pass = Pass::new(&[color.cleared(CLEAR.to_array()), depth.cleared_depth(1.0, 0)]);
    let pipeline = Shaders::default().pipeline(&pass).depth(vk::CompareOp::LESS).build();
    let vertices = gpu.buffer(&[rectangle(WHOLE, 0.25, RED), rectangle([0, 0, 100, 128], 0.5, BLUE)]);
    let hole = [31, 17, 190, 99];
    let clears = [
        (vk::ImageAspectFlags::COLOR, vk::ClearValue { color: vk::ClearColorValue { float32: GREEN.to_array() } }),
        (
            vk::ImageAspectFlags::DEPTH,
            vk::ClearValue { depth_stencil: vk::ClearDepthStencilValue::default().depth(0.75) },
        ),
    ]
    .map(|(aspect_mask, clear_value)| vk::ClearAttachment { aspect_mask, color_attachment: 0, clear_value });
    let rects = [vk::ClearRect::default().rect(rect(hole)).layer_count(1)];
    gpu.run(|commands| {
        let bound = commands.bind(&pipeline).vertices(&vertices);
        bound.pass(&pass, |commands| commands.draw(6, 1, 0, 0).clear_attachments(&clears, &rects).draw(6, 1, 6, 0))
    });
    let expected = grid(EXTENT, |x, y| match (inside(hole, x, y), x < 100) {
        (false, _) => RED,
        (true, true) => BLUE,
        (true, false) => GREEN,
    });
    assert_same(&color.read(), &expected);
}

#[test]
fn a_later_subpass_reads_colour_and_depth_as_inputs() {
    let combine = "
        layout(binding = 0, input_attachment_index = 0) uniform subpassInput color;
        layout(binding = 1, input_attachment_index = 1) uniform subpassInput depth;
        layout(location = 0) out vec4 result;
        void main() { result = vec4(subpassLoad(color).bgr, subpassLoad(depth).r); }";
    let (gpu, triangles) = (Gpu::default(), Triangle::scatter(2, 60, 50.0));
    let [color, depth, result] =
        [RGBA8, vk::Format::D32_SFLOAT, RGBA32F].map(|format| gpu.image(format, EXTENT).build());
    let attachments = [color.cleared([0f32; 4]).discarded(), depth.cleared_depth(1.0, 0).discarded(), result.loaded()];
    let subpasses = [
        Subpass { colors: vec![0], depth: Some(1), ..Subpass::default() },
        Subpass { inputs: vec![0, 1], colors: vec![2], ..Subpass::default() },
    ];
    let pass = Pass::builder(&attachments).subpasses(&subpasses).build();
    let first = Shaders::default().pipeline(&pass).depth(vk::CompareOp::ALWAYS).build();
    let second = pass.pipeline(FULL_SCREEN, combine).subpass(1).bindings(&[color.input(), depth.input()]).build();
    let vertices = gpu.buffer(&Triangle::vertices(&triangles));
    gpu.run(|commands| {
        commands.pass(&pass, |commands| {
            let drawn = commands.bind(&first).vertices(&vertices).draw(180, 1, 0, 0);
            drawn.next_subpass(vk::SubpassContents::INLINE).bind(&second).draw(3, 1, 0, 0)
        })
    });
    let expected = at_centers(|at| {
        let last = triangles.iter().rfind(|triangle| triangle.covers(at));
        last.map_or(Vec4::W, |it| vec4(it.color.z, it.color.y, it.color.x, it.depth))
    });
    assert_near(&result.read(), &expected, 1e-5);
}

#[test]
fn multiview_draws_each_view_in_the_mask_to_its_layer() {
    let extension = "#extension GL_EXT_multiview : require";
    let shaders = Shaders {
        vertex: Shaders::vertex(extension, "gl_Position.x += 0.25 * gl_ViewIndex").vertex,
        ..Shaders::fragment(extension, "flat", "result.g = gl_ViewIndex")
    };
    let (gpu, [width, height]) = (Gpu::default(), EXTENT);
    let target = gpu.image(RGBA32F, EXTENT).layers(4).with(&grid([width, height * 4], |_, _| BLUE));
    let pass = Pass::builder(&[target.cleared(CLEAR.to_array())]).views(0b1101).build();
    shaders.draw(&gpu, &pass, &rectangle([0, 10, 50, 90], 0.0, RED), |pipeline| pipeline);
    let expected = grid([width, height * 4], |x, y| match y / height {
        1 => BLUE,
        view if inside([view * 32, 10, view * 32 + 50, 90], x, y % height) => RED.with_y(view as f32),
        _ => CLEAR,
    });
    assert_same(&target.read(), &expected);
}

#[test]
fn a_pass_samples_what_the_one_before_drew() {
    let mirror = "
        layout(binding = 0) uniform sampler2D drawn;
        layout(location = 0) in vec2 uv;
        layout(location = 0) out vec4 result;
        void main() { result = texture(drawn, 1.0 - uv); }";
    let (gpu, triangles) = (Gpu::default(), Triangle::scatter(3, 60, 50.0));
    let drawn = gpu.image(RGBA8, EXTENT).build();
    Shaders::default().draw(&gpu, &Pass::new(&[drawn.cleared([0f32; 4])]), &Triangle::vertices(&triangles), |it| it);
    let bindings = [drawn.sampled(sampler_info(vk::Filter::NEAREST, vk::SamplerAddressMode::REPEAT))];
    let picture = on_canvas(&gpu, |pass| fill(&gpu, pass, mirror, &bindings));
    assert_near(&picture, &Vec::from_iter(Triangle::paint(&triangles).into_iter().rev()), 1e-5);
}

#[test]
fn an_opaque_draw_hides_nothing_that_an_earlier_subpass_drew_elsewhere() {
    let gpu = Gpu::default();
    let [first, second, depth] =
        [RGBA32F, RGBA32F, vk::Format::D32_SFLOAT].map(|format| gpu.image(format, EXTENT).build());
    let attachments = [first.cleared([0f32; 4]), second.cleared([0f32; 4]), depth.cleared_depth(1.0, 0)];
    let subpasses = [0, 1].map(|color| Subpass { colors: vec![color], depth: Some(2), ..Subpass::default() });
    let pass = Pass::builder(&attachments).subpasses(&subpasses).build();
    let pipelines =
        [0, 1].map(|subpass| Shaders::default().pipeline(&pass).subpass(subpass).depth(vk::CompareOp::LESS).build());
    let vertices = gpu.buffer(&[rectangle(WHOLE, 0.5, RED), rectangle(WHOLE, 0.25, GREEN)]);
    gpu.run(|commands| {
        commands.vertices(&vertices).pass(&pass, |commands| {
            let drawn = commands.bind(&pipelines[0]).draw(6, 1, 0, 0);
            drawn.next_subpass(vk::SubpassContents::INLINE).bind(&pipelines[1]).draw(6, 1, 6, 0)
        })
    });
    assert_same(&first.read(), &at_centers(|_| RED));
    assert_same(&second.read(), &at_centers(|_| GREEN));
}

#[test]
fn a_later_subpass_samples_what_an_earlier_one_drew() {
    let copy = "
        layout(binding = 0) uniform sampler2D image;
        layout(location = 0) out vec4 result;
        void main() { result = texelFetch(image, ivec2(gl_FragCoord.xy), 0); }";
    let (gpu, triangles) = (Gpu::default(), Triangle::scatter(4, 20, 50.0));
    let [first, second] = [(); 2].map(|()| gpu.image(RGBA32F, EXTENT).build());
    let subpasses = [0, 1].map(|color| Subpass { colors: vec![color], ..Subpass::default() });
    let pass =
        Pass::builder(&[first.cleared([0f32; 4]), second.loaded()]).subpasses(&subpasses).feedback_loop().build();
    let sampled = first.sampled(sampler_info(vk::Filter::NEAREST, vk::SamplerAddressMode::REPEAT));
    let draw = Shaders::default().pipeline(&pass).build();
    let copy = pass.pipeline(FULL_SCREEN, copy).subpass(1).bindings(&[sampled]).build();
    let vertices = gpu.buffer(&Triangle::vertices(&triangles));
    gpu.run(|commands| {
        commands.vertices(&vertices).pass(&pass, |commands| {
            commands
                .bind(&draw)
                .draw(60, 1, 0, 0)
                .next_subpass(vk::SubpassContents::INLINE)
                .bind(&copy)
                .draw(3, 1, 0, 0)
        })
    });
    assert_same(&second.read(), &Triangle::paint(&triangles));
}
