//! The draw commands and state that came after Vulkan 1.1.

use ash::vk::{self, DynamicState as State};
use ash::{ext, khr};
use glam::{Vec4, vec2};
use scoria_tests::{Gpu, Options, Pass};

use crate::support::scene::{CLEAR, EXTENT, FULL_SCREEN, RED, Shaders, Vertex, on_canvas, rectangle, vertex};
use crate::support::{GENERAL, RGBA32F, assert_same, grid, inside};

const BARS: [[u32; 4]; 3] = [[0, 0, 4, 8], [4, 0, 8, 8], [8, 0, 12, 8]];

fn bar_vertices() -> Vec<Vertex> {
    BARS.iter().flat_map(|&bar| rectangle(bar, 0.5, RED)).collect()
}

fn picture_of(bars: &[[u32; 4]]) -> Vec<Vec4> {
    grid(EXTENT, |x, y| if bars.iter().any(|&bar| inside(bar, x, y)) { RED } else { CLEAR })
}

#[test]
fn culling_discard_and_strides_change_between_draws() {
    let gpu = Gpu::with_extensions(&[ext::extended_dynamic_state::NAME, ext::extended_dynamic_state2::NAME]);
    let first = ext::extended_dynamic_state::Device::new(&gpu.instance, &gpu.device);
    let second = ext::extended_dynamic_state2::Device::new(&gpu.instance, &gpu.device);
    let doubled = gpu.buffer(&Vec::from_iter(bar_vertices().into_iter().map(|vertex| [vertex; 2])));
    let picture = on_canvas(&gpu, |pass| {
        let dynamic = [State::CULL_MODE, State::RASTERIZER_DISCARD_ENABLE, State::VERTEX_INPUT_BINDING_STRIDE];
        let pipeline = Shaders::default()
            .pipeline(pass)
            .rasterization(|state| state.rasterizer_discard_enable(true))
            .dynamic(&dynamic)
            .build();
        let draws = [
            (0, vk::CullModeFlags::FRONT_AND_BACK, false),
            (6, vk::CullModeFlags::NONE, false),
            (12, vk::CullModeFlags::NONE, true),
        ];
        gpu.run(|commands| {
            commands.pass(pass, |commands| {
                draws.into_iter().fold(commands.bind(&pipeline), |commands, (start, cull, discard)| {
                    let strides = [size_of::<[Vertex; 2]>() as u64];
                    // SAFETY: the command buffer is recording, and the buffer is alive.
                    unsafe {
                        first.cmd_bind_vertex_buffers2(
                            commands.handle,
                            0,
                            &[doubled.handle],
                            &[0],
                            None,
                            Some(&strides),
                        );
                        first.cmd_set_cull_mode(commands.handle, cull);
                        second.cmd_set_rasterizer_discard_enable(commands.handle, discard);
                    }
                    commands.draw(6, 1, start, 0)
                })
            })
        });
    });
    assert_same(&picture, &picture_of(&BARS[1..2]));
}

#[test]
fn an_indirect_count_is_read_from_a_buffer_and_limited() {
    let gpu = Gpu::with_extensions(&[khr::draw_indirect_count::NAME, ext::index_type_uint8::NAME]);
    let extension = khr::draw_indirect_count::Device::new(&gpu.instance, &gpu.device);
    let (vertices, indices) = (gpu.buffer(&bar_vertices()), gpu.buffer(&Vec::from_iter(0..18u8)));
    let arguments = gpu.buffer(&[0, 6, 12].map(|first| [6u32, 1, first, 0, 0]));
    for (count, limit) in [(1, 3), (3, 2), (0, 3)] {
        let counts = gpu.buffer(&[9, count]);
        let picture = on_canvas(&gpu, |pass| {
            let pipeline = Shaders::default().pipeline(pass).build();
            gpu.run(|commands| {
                commands.pass(pass, |commands| {
                    let bound = commands.bind(&pipeline).vertices(&vertices).index_buffer(
                        indices.handle,
                        0,
                        vk::IndexType::UINT8_KHR,
                    );
                    // SAFETY: the command buffer is recording, and the buffers are alive.
                    unsafe {
                        extension.cmd_draw_indexed_indirect_count(
                            bound.handle,
                            arguments.handle,
                            0,
                            counts.handle,
                            4,
                            limit,
                            20,
                        )
                    };
                    bound
                })
            });
        });
        assert_same(&picture, &picture_of(&BARS[..limit.min(count) as usize]));
    }
}

#[test]
fn instances_share_an_element_as_the_divisor_says() {
    let gpu = Gpu::with_extensions(&[ext::vertex_attribute_divisor::NAME]);
    let (elements, seen) = (gpu.buffer(&[10u32, 20, 30]), gpu.zeroed::<u32>(7));
    let shader = "
        layout(location = 0) in uint element;
        layout(binding = 0) buffer Seen { uint seen[]; };
        void main() { seen[gl_InstanceIndex] = element; gl_Position = vec4(0.0); }";
    for (divisor, expected) in [(3, [10, 10, 10, 20, 20, 20, 30]), (0, [10; 7])] {
        on_canvas(&gpu, |pass| {
            let pipeline = (pass.depth_pipeline(shader).bindings(&[seen.storage()]))
                .vertex_buffer(4, vk::VertexInputRate::INSTANCE, &[(vk::Format::R32_UINT, 0)])
                .divisor(0, divisor)
                .build();
            gpu.run(|commands| commands.pass(pass, |c| c.bind(&pipeline).vertices(&elements).draw(3, 7, 0, 0)));
        });
        assert_same(&seen.read(), &expected);
    }
}

#[test]
fn an_imageless_framebuffer_draws_to_the_views_that_begin_the_pass() {
    let gpu = Gpu::with_extensions(&[khr::imageless_framebuffer::NAME, khr::image_format_list::NAME]);
    let target = gpu.image(RGBA32F, EXTENT).build();
    let pass = Pass::new(&[target.cleared(CLEAR.to_array())]).imageless();
    Shaders::default().draw(&gpu, &pass, &bar_vertices(), |pipeline| pipeline);
    assert_same(&target.read(), &picture_of(&BARS));
}

#[test]
fn a_bresenham_line_covers_whole_pixels_and_one_in_each_column() {
    let gpu = Gpu::with_extensions(&[ext::line_rasterization::NAME]);
    let ends = [vec2(1.0, 1.0), vec2(13.0, 7.0)].map(|end| vertex(end, 0.5, RED));
    let (samples, resolved) = (gpu.image(RGBA32F, EXTENT).multisampled().build(), gpu.image(RGBA32F, EXTENT).build());
    let mode = vk::PipelineRasterizationLineStateCreateInfoKHR::default()
        .line_rasterization_mode(vk::LineRasterizationModeKHR::BRESENHAM);
    Shaders::default().draw(&gpu, &Pass::new(&[samples.cleared(CLEAR.to_array())]), &ends, |pipeline| {
        pipeline.topology(vk::PrimitiveTopology::LINE_LIST).rasterization_extension(mode)
    });
    gpu.run(|commands| commands.resolve(&samples, &resolved));
    let row = |x: u32| x.div_ceil(2);
    assert_same(&resolved.read(), &grid(EXTENT, |x, y| if (1..13).contains(&x) && y == row(x) { RED } else { CLEAR }));
}

#[test]
fn outputs_go_to_the_attachments_that_their_locations_name() {
    let device_extensions = &[khr::dynamic_rendering::NAME, khr::dynamic_rendering_local_read::NAME];
    // Older validation layers do not know the extension.
    let gpu = Gpu::open(Options {
        validation: false,
        api_version: vk::API_VERSION_1_2,
        device_extensions,
        ..Options::default()
    });
    let rendering = khr::dynamic_rendering::Device::new(&gpu.instance, &gpu.device);
    let local_read = khr::dynamic_rendering_local_read::Device::new(&gpu.instance, &gpu.device);
    let (targets, locations) = ([(); 2].map(|()| gpu.image(RGBA32F, EXTENT).build()), [1, 0]);
    let pass = Pass::new(&targets.map(|target| target.loaded()));
    let shader = "layout(location = 0) out vec4 results[2]; void main() { results = vec4[](vec4(3.0), vec4(4.0)); }";
    let pipeline = pass.pipeline(FULL_SCREEN, shader).locations(&locations).build();
    let colors =
        targets.map(|target| vk::RenderingAttachmentInfo::default().image_view(target.view()).image_layout(GENERAL));
    let info = vk::RenderingInfo::default().render_area(pass.area).layer_count(1).color_attachments(&colors);
    let mapping = vk::RenderingAttachmentLocationInfoKHR::default().color_attachment_locations(&locations);
    // SAFETY: the command buffer is recording, and the views are alive.
    gpu.run(|commands| unsafe {
        rendering.cmd_begin_rendering(commands.handle, &info);
        (local_read.fp().cmd_set_rendering_attachment_locations_khr)(commands.handle, &mapping);
        commands.bind(&pipeline).draw(3, 1, 0, 0);
        rendering.cmd_end_rendering(commands.handle);
        commands
    });
    for (target, value) in targets.iter().zip([4.0, 3.0]) {
        assert_same(&target.read(), &grid(EXTENT, |_, _| Vec4::splat(value)));
    }
}
