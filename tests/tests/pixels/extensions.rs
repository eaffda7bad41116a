//! The extensions that change assembly, clipping, depth, stencil and samples.

use ash::vk::{self, CompareOp, DynamicState, PrimitiveTopology};
use ash::{ext, khr};
use glam::{Vec4, vec2, vec4};
use scoria_tests::{ALPHA_BLEND, Gpu, GraphicsBuilder, Options, Pass};

use crate::support::scene::{
    BLUE, CLEAR, EXTENT, FULL_SCREEN, GREEN, RED, Shaders, Triangle, Vertex, WHOLE, at_centers, on_canvas, rectangle,
    vertex,
};
use crate::support::{GENERAL, RGBA32F, assert_near, assert_same, grid, inside, rect};

const D32: vk::Format = vk::Format::D32_SFLOAT;

/// Draws `vertices` after `set` has recorded some dynamic state.
fn draw_after(
    gpu: &Gpu,
    pass: &Pass,
    pipeline: GraphicsBuilder,
    vertices: &[Vertex],
    set: impl FnOnce(vk::CommandBuffer),
) {
    let (pipeline, buffer) = (pipeline.build(), gpu.buffer(vertices));
    gpu.run(|commands| {
        commands.pass(pass, |commands| {
            set(commands.bind(&pipeline).handle);
            commands.vertices(&buffer).draw(vertices.len() as u32, 1, 0, 0)
        })
    });
}

/// The depth that is left where a rectangle is drawn at this one, over a depth of a quarter.
fn depth_after(
    gpu: &Gpu,
    depth: f32,
    configure: impl FnOnce(GraphicsBuilder) -> GraphicsBuilder,
    set: impl FnOnce(vk::CommandBuffer),
) -> f32 {
    let target = gpu.image(D32, EXTENT).build();
    let pass = Pass::new(&[target.cleared_depth(0.25, 0)]);
    let shaders = Shaders { fragment: "void main() {}".into(), ..Shaders::default() };
    draw_after(
        gpu,
        &pass,
        configure(shaders.pipeline(&pass).depth(CompareOp::ALWAYS)),
        &rectangle(WHOLE, depth, RED),
        set,
    );
    target.read::<f32>()[0]
}

fn resolved(gpu: &Gpu, draw: impl FnOnce(&Pass)) -> Vec<Vec4> {
    let [color, depth] = [RGBA32F, D32].map(|format| gpu.image(format, EXTENT).multisampled().build());
    draw(&Pass::new(&[color.cleared(CLEAR.to_array()), depth.cleared_depth(1.0, 0)]));
    let result = gpu.image(RGBA32F, EXTENT).build();
    gpu.run(|commands| commands.resolve(&color, &result));
    result.read()
}

#[test]
fn the_last_vertex_may_give_a_primitive_its_flat_values() {
    let gpu = Gpu::with_extensions(&[ext::provoking_vertex::NAME]);
    let last = vk::PipelineRasterizationProvokingVertexStateCreateInfoEXT::default()
        .provoking_vertex_mode(vk::ProvokingVertexModeEXT::LAST_VERTEX);
    let vertices =
        [(0.0, 0.5, RED), (400.0, 0.5, GREEN), (0.0, 100.0, BLUE)].map(|(x, y, color)| vertex(vec2(x, y), 0.5, color));
    for (topology, row, color) in [
        (PrimitiveTopology::TRIANGLE_LIST, 5, BLUE),
        (PrimitiveTopology::TRIANGLE_FAN, 5, BLUE),
        (PrimitiveTopology::LINE_STRIP, 0, GREEN),
    ] {
        let image =
            Shaders::default().render(&gpu, &vertices, |it| it.topology(topology).rasterization_extension(last));
        assert_eq!(image[row * EXTENT[0] as usize + 5], color);
    }
}

#[test]
fn a_restart_in_a_list_drops_the_unfinished_primitive() {
    let gpu = Gpu::with_extensions(&[ext::primitive_topology_list_restart::NAME]);
    let area = [10, 10, 90, 50];
    let (vertices, indices) = (gpu.buffer(&rectangle(area, 0.5, RED)), gpu.buffer(&[0, 1, 2, 1, 1, u16::MAX, 3, 4, 5]));
    let image = on_canvas(&gpu, |pass| {
        let pipeline = Shaders::default().pipeline(pass).primitive_restart().build();
        gpu.run(|c| {
            c.pass(pass, |c| c.bind(&pipeline).vertices(&vertices).indices(&indices).draw_indexed(9, 1, 0, 0, 0))
        });
    });
    assert_same(&image, &grid(EXTENT, |x, y| if inside(area, x, y) { RED } else { CLEAR }));
}

#[test]
fn depth_is_clipped_and_clamped_independently() {
    let gpu = Gpu::with_extensions(&[ext::depth_clip_enable::NAME]);
    for (clips, clamps, expected) in [(true, true, 0.25), (true, false, 0.25), (false, true, 1.0)] {
        let clip = vk::PipelineRasterizationDepthClipStateCreateInfoEXT::default().depth_clip_enable(clips);
        let depth = depth_after(
            &gpu,
            1.5,
            |it| it.rasterization(|state| state.depth_clamp_enable(clamps)).rasterization_extension(clip),
            drop,
        );
        assert_eq!(depth, expected);
    }
}

#[test]
fn the_view_volume_may_start_at_minus_one() {
    let gpu = Gpu::with_extensions(&[ext::depth_clip_control::NAME, ext::extended_dynamic_state3::NAME]);
    let commands = ext::extended_dynamic_state3::Device::new(&gpu.instance, &gpu.device);
    // SAFETY: the command buffer is recording.
    let set = |handle| unsafe { commands.cmd_set_depth_clip_negative_one_to_one(handle, true) };
    let depths = [-1.5, -0.75, 0.5]
        .map(|z| depth_after(&gpu, z, |it| it.dynamic(&[DynamicState::DEPTH_CLIP_NEGATIVE_ONE_TO_ONE_EXT]), set));
    assert_eq!(depths, [0.25, 0.125, 0.75]);
}

#[test]
fn an_unrestricted_depth_may_pass_one() {
    let gpu = Gpu::with_extensions(&[ext::depth_range_unrestricted::NAME]);
    let viewport = vk::Viewport::default().width(8.0).height(8.0).min_depth(-2.0).max_depth(6.0);
    let depths = [0.125, 0.75].map(|z| depth_after(&gpu, z, |it| it.viewports(&[(viewport, rect(WHOLE))]), drop));
    assert_eq!(depths, [-1.0, 4.0]);
}

#[test]
fn a_depth_bias_is_counted_in_its_representation() {
    use vk::DepthBiasRepresentationEXT as Unit;
    // Older validation layers do not know the extension.
    let gpu = Gpu::open(Options {
        validation: false,
        device_extensions: &[ext::depth_bias_control::NAME],
        ..Options::default()
    });
    for (unit, constant) in [(Unit::FLOAT, 0.5), (Unit::LEAST_REPRESENTABLE_VALUE_FORCE_UNORM, (1 << 23) as f32)] {
        let unit = vk::DepthBiasRepresentationInfoEXT::default().depth_bias_representation(unit).depth_bias_exact(true);
        assert_eq!(
            depth_after(&gpu, 0.125, |it| it.depth_bias(constant, 0.0).rasterization_extension(unit), drop),
            0.625
        );
    }
}

#[test]
fn a_shader_may_choose_the_stencil_reference() {
    let gpu = Gpu::with_extensions(&[ext::shader_stencil_export::NAME]);
    let target = gpu.image(vk::Format::S8_UINT, EXTENT).build();
    let pass = Pass::new(&[target.cleared_depth(0.0, 0)]);
    let fragment = "
        #extension GL_ARB_shader_stencil_export : require
        void main() { gl_FragStencilRefARB = int(gl_FragCoord.x + gl_FragCoord.y); }";
    let replace =
        vk::StencilOpState::default().compare_op(CompareOp::ALWAYS).pass_op(vk::StencilOp::REPLACE).write_mask(!0);
    let pipeline = pass.pipeline(FULL_SCREEN, fragment).stencil(replace, replace).build();
    gpu.run(|commands| commands.pass(&pass, |commands| commands.bind(&pipeline).draw(3, 1, 0, 0)));
    assert_same(&target.read::<u8>(), &grid(EXTENT, |x, y| (x + y + 1) as u8));
}

#[test]
fn coverage_follows_the_sample_locations() {
    let gpu = Gpu::with_extensions(&[ext::sample_locations::NAME, ext::extended_dynamic_state3::NAME]);
    let enables = ext::extended_dynamic_state3::Device::new(&gpu.instance, &gpu.device);
    let set_locations =
        ext::sample_locations::Device::new(&gpu.instance, &gpu.device).fp().cmd_set_sample_locations_ext;
    let offsets = [vec2(0.0, 0.0), vec2(0.9375, 0.0), vec2(0.25, 0.9375), vec2(0.5, 0.5)];
    let locations = offsets.map(|offset| vk::SampleLocationEXT { x: offset.x, y: offset.y });
    let info = vk::SampleLocationsInfoEXT::default()
        .sample_locations_per_pixel(vk::SampleCountFlags::TYPE_4)
        .sample_location_grid_size(vk::Extent2D { width: 1, height: 1 })
        .sample_locations(&locations);
    let triangles = [Triangle::scatter(1, 20, 90.0), Triangle::scatter(2, 300, 2.0)].concat();
    let image = resolved(&gpu, |pass| {
        let dynamic = [DynamicState::SAMPLE_LOCATIONS_EXT, DynamicState::SAMPLE_LOCATIONS_ENABLE_EXT];
        // SAFETY: the command buffer is recording, and `info` borrows its locations.
        draw_after(
            &gpu,
            pass,
            Shaders::default().pipeline(pass).dynamic(&dynamic),
            &Triangle::vertices(&triangles),
            |handle| unsafe {
                enables.cmd_set_sample_locations_enable(handle, true);
                set_locations(handle, &info);
            },
        );
    });
    let expected = at_centers(|at| {
        offsets.iter().map(|offset| Triangle::topmost(&triangles, at - 0.5 + offset)).sum::<Vec4>() / 4.0
    });
    assert_near(&image, &expected, 1e-5);
}

#[test]
fn the_sample_mask_leaves_out_hidden_samples_only_on_request() {
    let gpu = Gpu::with_extensions(&[ext::post_depth_coverage::NAME]);
    // The first triangle hides two samples of each pixel along its diagonal from the second, which covers everything.
    let near = &rectangle([0, 0, 64, 64], 0.25, CLEAR)[..3];
    let far = [vec2(0.0, 0.0), vec2(200.0, 0.0), vec2(0.0, 200.0)].map(|corner| vertex(corner, 0.5, RED));
    for (mode, count) in [("early_fragment_tests", 4.0), ("post_depth_coverage", 2.0)] {
        let declarations = format!("#extension GL_ARB_post_depth_coverage : require\nlayout({mode}) in;");
        let shaders = Shaders::fragment(&declarations, "flat", "result *= bitCount(gl_SampleMaskIn[0])");
        let image =
            resolved(&gpu, |pass| shaders.draw(&gpu, pass, &[near, &far].concat(), |it| it.depth(CompareOp::LESS)));
        assert_eq!(image[0], RED * count / 2.0);
    }
}

#[test]
fn a_single_sampled_image_keeps_its_samples_through_a_flush() {
    let gpu = Gpu::open(Options {
        api_version: vk::API_VERSION_1_2,
        device_extensions: &[khr::dynamic_rendering::NAME, ext::multisampled_render_to_single_sampled::NAME],
        ..Options::default()
    });
    let flags = vk::ImageCreateFlags::MULTISAMPLED_RENDER_TO_SINGLE_SAMPLED_EXT;
    let target = gpu.image(RGBA32F, EXTENT).flags(flags).with(&at_centers(|_| BLUE));
    let (pass, rendering) =
        (Pass::new(&[target.loaded()]), khr::dynamic_rendering::Device::new(&gpu.instance, &gpu.device));
    let pipeline = Shaders::default().pipeline(&pass).formats(&[RGBA32F]).samples(vk::SampleCountFlags::TYPE_4).build();
    let mut samples = vk::MultisampledRenderToSingleSampledInfoEXT::default()
        .multisampled_render_to_single_sampled_enable(true)
        .rasterization_samples(vk::SampleCountFlags::TYPE_4);
    let color = vk::RenderingAttachmentInfo::default().image_view(target.view()).image_layout(GENERAL);
    let colors = [color.resolve_mode(vk::ResolveModeFlags::AVERAGE).resolve_image_layout(GENERAL)];
    let info = vk::RenderingInfo::default()
        .render_area(rect(WHOLE))
        .layer_count(1)
        .color_attachments(&colors)
        .push_next(&mut samples);
    // Between the halves of a square come more empty triangles than are collected at a time.
    let (area, empty) = ([0, 0, 64, 64], [vertex(vec2(0.0, 0.0), 0.5, RED); 3000]);
    let vertices = gpu.buffer(&[&rectangle(area, 0.5, RED)[..], &empty].concat());
    gpu.run(|commands| {
        // SAFETY: the command buffer is recording, and `info` borrows what it points to.
        unsafe {
            rendering.cmd_begin_rendering(commands.handle, &info);
            commands.bind(&pipeline).vertices(&vertices).draw(3, 1, 0, 0).draw(3000, 400, 6, 0).draw(3, 1, 3, 0);
            rendering.cmd_end_rendering(commands.handle);
        }
        commands
    });
    assert_same(&target.read(), &grid(EXTENT, |x, y| if inside(area, x, y) { RED } else { BLUE }));
}

#[test]
fn each_attachment_blends_with_its_own_second_colour() {
    let gpu = Gpu::default();
    let targets = [(); 2].map(|()| gpu.image(RGBA32F, EXTENT).build());
    let pass = Pass::new(&targets.map(|target| target.cleared([1f32; 4])));
    let fragment = "
        layout(location = 0, index = 0) out vec4 first[2];
        layout(location = 0, index = 1) out vec4 second[2];
        void main() { first = vec4[](vec4(0), vec4(0)); second = vec4[](vec4(0.25), vec4(0.5)); }";
    let blend = ALPHA_BLEND.dst_color_blend_factor(vk::BlendFactor::SRC1_COLOR);
    let pipeline = pass.pipeline(FULL_SCREEN, fragment).blend(blend).blend(blend).build();
    gpu.run(|commands| commands.pass(&pass, |commands| commands.bind(&pipeline).draw(3, 1, 0, 0)));
    assert_eq!(targets.map(|target| target.read::<Vec4>()[0]), [0.25, 0.5].map(|kept| vec4(kept, kept, kept, 1.0)));
}
