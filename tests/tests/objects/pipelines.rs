//! The ways to make a pipeline, or to do without one.

use ash::vk::{self, DescriptorType as Type, DynamicState as State, ShaderStageFlags as Stage};
use ash::{ext, khr};
use glam::Vec4;
use scoria_tests::shader::Source;
use scoria_tests::{Commands, Gpu, Image, NO_BLEND, Options, Pass, entry};

use crate::support::scene::{CLEAR, EXTENT, FULL_SCREEN, GREEN, RED, Shaders, WHOLE, on_canvas, rectangle};
use crate::support::{GENERAL, RGBA32F, assert_same, grid, inside, rect};

const LIBRARIES: &[&std::ffi::CStr] = &[khr::pipeline_library::NAME, ext::graphics_pipeline_library::NAME];
const CORNER: [u32; 4] = [0, 0, 40, 20];

fn in_corner(color: Vec4) -> Vec<Vec4> {
    grid(EXTENT, |x, y| if inside(CORNER, x, y) { color } else { CLEAR })
}

#[test]
fn a_linked_pipeline_has_the_static_and_dynamic_state_of_each_library() {
    let gpu = Gpu::with_extensions(LIBRARIES);
    let (target, depth) = (gpu.image(RGBA32F, EXTENT).build(), gpu.image(vk::Format::D32_SFLOAT, EXTENT).build());
    let pass = Pass::new(&[target.cleared(CLEAR.to_array()), depth.cleared_depth(0.5, 0)]);
    let blend = NO_BLEND.blend_enable(true).src_color_blend_factor(vk::BlendFactor::CONSTANT_COLOR);
    let builder = Shaders::default().pipeline(&pass).depth(vk::CompareOp::LESS).blend(blend);
    let pipeline = builder.dynamic(&[State::SCISSOR, State::BLEND_CONSTANTS]).linked().build();
    let vertices = gpu.buffer(&[rectangle(WHOLE, 0.25, Vec4::ONE), rectangle(WHOLE, 0.75, RED)]);
    gpu.run(|commands| {
        let commands = commands.bind(&pipeline).vertices(&vertices).scissors(0, &[rect(CORNER)]);
        commands.blend_constants(&GREEN.to_array()).pass(&pass, |commands| commands.draw(12, 1, 0, 0))
    });
    assert_same(&target.read(), &in_corner(GREEN));
}

#[test]
fn dynamic_offsets_owe_nothing_to_the_sets_before_theirs() {
    let (gpu, point) = (
        Gpu::open(Options { validation: false, device_extensions: LIBRARIES, ..Options::default() }),
        vk::PipelineBindPoint::COMPUTE,
    );
    let entries = [entry(0, Type::STORAGE_BUFFER_DYNAMIC, 40)];
    let set_layout = gpu.set_layout(vk::DescriptorSetLayoutCreateInfo::default().bindings(&entries));
    let [partial, full] = [vk::DescriptorSetLayout::null(), set_layout].map(|first| {
        let flags = vk::PipelineLayoutCreateFlags::INDEPENDENT_SETS_EXT;
        gpu.pipeline_layout(vk::PipelineLayoutCreateInfo::default().flags(flags).set_layouts(&[first, set_layout]))
    });
    let source =
        "layout(set = 1, binding = 0) buffer Block { uint word; } blocks[40]; void main() { blocks[39].word = 1; }";
    let pipeline = gpu.compute_pipeline(source, vk::ComputePipelineCreateInfo::default().layout(partial)).unwrap();
    let (set, words) = (gpu.empty_set(set_layout, Default::default(), &entries), gpu.zeroed::<u32>(80 * 4));
    (0..40).for_each(|element| gpu.write_set(set, 0, element, &words.range(Type::STORAGE_BUFFER_DYNAMIC, 0, 4)));
    let offsets = Vec::from_iter((0..80).map(|index| 16 * index));
    gpu.run(|it| it.bind_pipeline(point, pipeline).bind_sets(point, full, 0, &[set; 2], &offsets).dispatch(1, 1, 1));
    assert_eq!(words.read().iter().position(|&word| word == 1), Some(79 * 4));
}

#[test]
fn only_a_pipeline_in_the_cache_needs_no_compile_and_its_feedback_says_so() {
    use vk::PipelineCreationFeedbackFlags as Feedback;
    let mut gpu =
        Gpu::with_extensions(&[ext::pipeline_creation_cache_control::NAME, ext::pipeline_creation_feedback::NAME]);
    gpu.pipeline_cache = gpu.create_pipeline_cache(&[]);
    let layout = gpu.pipeline_layout(Default::default());
    let create = |flags| {
        let (mut whole, mut stages) = (Default::default(), [Default::default()]);
        let mut feedback = vk::PipelineCreationFeedbackCreateInfo::default()
            .pipeline_creation_feedback(&mut whole)
            .pipeline_stage_creation_feedbacks(&mut stages);
        let info = vk::ComputePipelineCreateInfo::default().flags(flags).layout(layout).push_next(&mut feedback);
        gpu.compute_pipeline("void main() {}", info).map(|_| [whole.flags, stages[0].flags])
    };
    let no_compile = vk::PipelineCreateFlags::FAIL_ON_PIPELINE_COMPILE_REQUIRED;
    assert_eq!(create(no_compile), Err(vk::Result::PIPELINE_COMPILE_REQUIRED));
    assert_eq!(create(Default::default()), Ok([Feedback::VALID; 2]));
    assert_eq!(create(no_compile), Ok([Feedback::VALID | Feedback::APPLICATION_PIPELINE_CACHE_HIT; 2]));
}

/// Older validation layers know neither shader objects nor unused attachments.
fn with_dynamic_rendering(device_extensions: &'static [&'static std::ffi::CStr]) -> Gpu {
    Gpu::open(Options { api_version: vk::API_VERSION_1_3, validation: false, device_extensions, ..Options::default() })
}

/// Clears the targets and records `draw` in a dynamic rendering to them.
fn render<'g>(gpu: &'g Gpu, targets: &[Image], draw: impl FnOnce(Commands<'g>) -> Commands<'g>) {
    let cleared = vk::RenderingAttachmentInfo::default().image_layout(GENERAL).load_op(vk::AttachmentLoadOp::CLEAR);
    let colors = Vec::from_iter(targets.iter().map(|target| cleared.image_view(target.view())));
    let info = vk::RenderingInfo::default().render_area(rect(WHOLE)).layer_count(1).color_attachments(&colors);
    // SAFETY: the command buffer is recording, and the views are alive.
    gpu.run(|commands| unsafe {
        gpu.device.cmd_begin_rendering(commands.handle, &info);
        gpu.device.cmd_end_rendering(draw(commands).handle);
        commands
    });
}

fn create_shader(
    gpu: &Gpu,
    stage: Stage,
    kind: vk::ShaderCodeTypeEXT,
    code: &[u8],
) -> Result<vk::ShaderEXT, vk::Result> {
    let extension = ext::shader_object::Device::new(&gpu.instance, &gpu.device);
    let next = if stage == Stage::VERTEX { Stage::FRAGMENT } else { Stage::empty() };
    let info =
        vk::ShaderCreateInfoEXT::default().stage(stage).next_stage(next).code_type(kind).code(code).name(c"main");
    // SAFETY: `info` borrows the code.
    let shader = unsafe { extension.create_shaders(&[info], None) }.map_err(|(_, error)| error)?[0];
    // SAFETY: deferred work runs once, on an idle device.
    gpu.defer(move |_| unsafe { extension.destroy_shader(shader, None) });
    Ok(shader)
}

#[test]
fn shader_objects_draw_with_what_commands_set_and_survive_as_whole_binaries() {
    let gpu = with_dynamic_rendering(&[ext::shader_object::NAME, khr::dynamic_rendering::NAME]);
    let extension = ext::shader_object::Device::new(&gpu.instance, &gpu.device);
    let [vertex, fragment] = [
        (Stage::VERTEX, FULL_SCREEN),
        (Stage::FRAGMENT, "layout(location = 0) out vec4 c; void main() { c = vec4(1.0); }"),
    ]
    .map(|(stage, glsl)| {
        let words = Source::from(glsl).spirv(stage);
        create_shader(&gpu, stage, vk::ShaderCodeTypeEXT::SPIRV, bytemuck::cast_slice(&words)).unwrap()
    });
    // SAFETY: the shader is alive.
    let mut binary = unsafe { extension.get_shader_binary_data(fragment) }.unwrap();
    let fragment = create_shader(&gpu, Stage::FRAGMENT, vk::ShaderCodeTypeEXT::BINARY, &binary).unwrap();
    binary[10] ^= 1;
    let damaged = create_shader(&gpu, Stage::FRAGMENT, vk::ShaderCodeTypeEXT::BINARY, &binary);
    assert_eq!(damaged, Err(vk::Result::INCOMPATIBLE_SHADER_BINARY_EXT));

    let target = gpu.image(RGBA32F, EXTENT).build();
    let viewport = vk::Viewport::default().width(EXTENT[0] as f32).height(EXTENT[1] as f32);
    // SAFETY: the command buffer is recording, and the shaders are alive.
    render(&gpu, &[target], |commands| unsafe {
        extension.cmd_bind_shaders(commands.handle, &[Stage::VERTEX, Stage::FRAGMENT], &[vertex, fragment]);
        extension.cmd_set_primitive_topology(commands.handle, vk::PrimitiveTopology::TRIANGLE_LIST);
        extension.cmd_set_viewport_with_count(commands.handle, &[viewport]);
        extension.cmd_set_scissor_with_count(commands.handle, &[rect(CORNER)]);
        extension.cmd_set_rasterization_samples(commands.handle, vk::SampleCountFlags::TYPE_1);
        extension.cmd_set_sample_mask(commands.handle, vk::SampleCountFlags::TYPE_1, &[1]);
        extension.cmd_set_color_write_mask(
            commands.handle,
            0,
            &[vk::ColorComponentFlags::R | vk::ColorComponentFlags::A],
        );
        commands.draw(3, 1, 0, 0)
    });
    assert_same(&target.read(), &in_corner(RED));
}

#[test]
fn an_attachment_that_the_pipeline_has_no_format_for_is_left_alone() {
    let gpu = with_dynamic_rendering(&[ext::dynamic_rendering_unused_attachments::NAME, khr::dynamic_rendering::NAME]);
    let targets = [(); 2].map(|()| gpu.image(RGBA32F, EXTENT).build());
    let shader = "layout(location = 0) out vec4 results[2]; void main() { results = vec4[](vec4(3.0), vec4(4.0)); }";
    let pass = Pass::new(&targets.map(|target| target.loaded()));
    let pipeline = pass.pipeline(FULL_SCREEN, shader).formats(&[vk::Format::UNDEFINED, RGBA32F]).build();
    render(&gpu, &targets, |commands| commands.bind(&pipeline).draw(3, 1, 0, 0));
    for (target, value) in targets.iter().zip([0.0, 4.0]) {
        assert_same(&target.read(), &grid(EXTENT, |_, _| Vec4::splat(value)));
    }
}

#[test]
fn blending_and_colour_writes_change_between_draws() {
    let gpu = Gpu::with_extensions(&[ext::extended_dynamic_state3::NAME, ext::color_write_enable::NAME]);
    let blending = ext::extended_dynamic_state3::Device::new(&gpu.instance, &gpu.device);
    let writing = ext::color_write_enable::Device::new(&gpu.instance, &gpu.device);
    let one = vk::BlendFactor::ONE;
    let sum = vk::ColorBlendEquationEXT::default().src_color_blend_factor(one).dst_color_blend_factor(one);
    let vertices = gpu.buffer(&rectangle(CORNER, 0.5, RED));
    let picture = on_canvas(&gpu, |pass| {
        let dynamic = [State::COLOR_BLEND_ENABLE_EXT, State::COLOR_BLEND_EQUATION_EXT, State::COLOR_WRITE_ENABLE_EXT];
        let pipeline = Shaders::default().pipeline(pass).dynamic(&dynamic).build();
        // SAFETY: the command buffer is recording.
        let draw = |commands: Commands, (blends, writes): (bool, bool)| unsafe {
            blending.cmd_set_color_blend_enable(commands.handle, 0, &[blends.into()]);
            blending.cmd_set_color_blend_equation(commands.handle, 0, &[sum.dst_alpha_blend_factor(one)]);
            (writing.fp().cmd_set_color_write_enable_ext)(commands.handle, 1, &u32::from(writes));
            commands.draw(6, 1, 0, 0);
        };
        let draws = [(false, true), (true, true), (false, false), (true, true)];
        gpu.run(|commands| {
            commands.bind(&pipeline).vertices(&vertices).pass(pass, |commands| {
                draws.into_iter().for_each(|state| draw(commands, state));
                commands
            })
        });
    });
    assert_same(&picture, &in_corner(Vec4::new(3.0, 0.0, 0.0, 1.0)));
}
