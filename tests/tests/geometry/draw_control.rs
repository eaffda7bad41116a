//! Commands that decide which draws and dispatches run, and what their vertices read.

use std::ffi::CStr;

use ash::vk::{self, DynamicState as State};
use ash::{ext, khr};
use scoria_tests::{Commands, Gpu, Options};

use crate::support::assert_same;
use crate::support::scene::on_canvas;

/// Draws points whose shader runs `body` with the attribute `element`, and gives the words that it left in `seen`.
fn observe<'g>(
    gpu: &'g Gpu,
    body: &str,
    count: usize,
    restarts: bool,
    draw: impl FnOnce(Commands<'g>) -> Commands<'g>,
) -> Vec<u32> {
    let shader = format!(
        "#version 460
        layout(location = 0) in uint element;
        layout(binding = 0) buffer Seen {{ uint seen[]; }};
        void main() {{ {body}; gl_Position = vec4(0.0); gl_PointSize = 1.0; }}"
    );
    let seen = gpu.buffer(&vec![u32::MAX; count]);
    on_canvas(gpu, |pass| {
        let builder =
            pass.depth_pipeline(shader).bindings(&[seen.storage()]).topology(vk::PrimitiveTopology::POINT_LIST);
        let builder = if restarts { builder.primitive_restart() } else { builder };
        let pipeline = builder.dynamic(&[State::VERTEX_INPUT_EXT]).build();
        gpu.run(|commands| commands.bind(&pipeline).pass(pass, draw));
    });
    seen.read()
}

/// Makes `element` the word at `offset` in each vertex of binding 3.
fn set_input(gpu: &Gpu, commands: Commands, stride: u32, offset: u32) {
    let binding = vk::VertexInputBindingDescription2EXT::default().binding(3).stride(stride).divisor(1);
    let attribute =
        vk::VertexInputAttributeDescription2EXT::default().binding(3).format(vk::Format::R32_UINT).offset(offset);
    let extension = ext::vertex_input_dynamic_state::Device::new(&gpu.instance, &gpu.device);
    // SAFETY: the command buffer is recording.
    unsafe { extension.cmd_set_vertex_input(commands.handle, &[binding], &[attribute]) };
}

#[test]
fn vertex_input_changes_between_draws_and_needs_no_alignment() {
    let device_extensions = &[ext::vertex_input_dynamic_state::NAME, c"VK_EXT_legacy_vertex_attributes"];
    // Older validation layers do not know legacy attributes.
    let gpu = Gpu::open(Options { validation: false, device_extensions, ..Options::default() });
    let bytes = gpu.buffer(&Vec::from_iter(0..32u8));
    let seen = observe(&gpu, "seen[gl_VertexIndex] = element", 4, false, |commands| {
        set_input(&gpu, commands.vertex_buffers(3, &[bytes.handle], &[0]), 4, 0);
        set_input(&gpu, commands.draw(2, 1, 0, 0), 5, 1);
        commands.draw(2, 1, 2, 0)
    });
    assert_same(&seen, &[0, 4, 11, 16].map(|at| u32::from_le_bytes([at, at + 1, at + 2, at + 3])));
}

#[test]
fn vertices_outside_their_buffer_or_with_none_read_zeros() {
    let device_extensions = &[ext::vertex_input_dynamic_state::NAME, ext::robustness2::NAME];
    let gpu = Gpu::open(Options { robust_buffer_access: true, device_extensions, ..Options::default() });
    // The offset of the third is a multiple of 2^32.
    let (words, indices) = (gpu.buffer(&[7u32, 8]), gpu.buffer(&[1u32, 2, 1 << 30]));
    let seen = observe(&gpu, "seen[min(gl_VertexIndex, 3)] = element", 4, false, |commands| {
        set_input(&gpu, commands.vertex_buffers(3, &[words.handle], &[0]), 4, 0);
        commands
            .indices(&indices)
            .draw_indexed(3, 1, 0, 0, 0)
            .vertex_buffers(3, &[vk::Buffer::null()], &[0])
            .draw(1, 1, 0, 0)
    });
    assert_same(&seen, &[0, 8, 0, 0]);
}

#[test]
fn the_draws_of_a_multi_draw_are_numbered() {
    let gpu = Gpu::with_extensions(&[ext::vertex_input_dynamic_state::NAME, ext::multi_draw::NAME]);
    let extension = ext::multi_draw::Device::new(&gpu.instance, &gpu.device);
    let (words, indices) = (gpu.buffer(&[10u32, 20, 30, 40, 50]), gpu.buffer(&[0u16, 1]));
    let seen = observe(&gpu, "seen[gl_VertexIndex] = element + gl_DrawID", 5, false, |commands| {
        set_input(&gpu, commands.vertex_buffers(3, &[words.handle], &[0]).indices(&indices), 4, 0);
        // Both lists have a word between their draws.
        let (plain, indexed) = ([[1u32, 1, 9], [0, 1, 9]], [[0u32, 1, 9, 9], [1, 1, 9, 9]]);
        // SAFETY: the command buffer is recording, and the lists have the counts and strides that are given.
        unsafe {
            (extension.fp().cmd_draw_multi_ext)(commands.handle, 2, plain.as_ptr().cast(), 1, 0, 12);
            (extension.fp().cmd_draw_multi_indexed_ext)(commands.handle, 2, indexed.as_ptr().cast(), 1, 0, 16, &3);
        }
        commands
    });
    assert_same(&seen, &[11, 20, u32::MAX, 40, 51]);
}

#[test]
fn a_condition_is_read_when_it_runs_and_holds_for_nested_commands_but_not_transfers() {
    let device_extensions = &[ext::conditional_rendering::NAME, ext::nested_command_buffer::NAME];
    // Older validation layers do not know nested command buffers.
    let gpu = Gpu::open(Options { validation: false, device_extensions, ..Options::default() });
    let extension = ext::conditional_rendering::Device::new(&gpu.instance, &gpu.device);
    let usage = vk::BufferUsageFlags::CONDITIONAL_RENDERING_EXT | vk::BufferUsageFlags::TRANSFER_DST;
    for (value, is_inverted) in [(0, false), (256, false), (0, true), (256, true)] {
        let (predicate, counts) = (gpu.buffer_for(usage, &[256 - value; 2]), gpu.zeroed::<u32>(2));
        let source = "layout(binding = 0) buffer Counts { uint count; }; void main() { atomicAdd(count, 1); }";
        let kernel = gpu.compute(source, &[counts.storage()]).build();
        let inner = gpu.secondary(None, |commands| commands.bind(&kernel).dispatch(10, 1, 1));
        let outer = gpu.secondary(None, |commands| commands.execute(&[inner]).fill_buffer(counts.handle, 4, 4, 9));
        let flags = if is_inverted { vk::ConditionalRenderingFlagsEXT::INVERTED } else { Default::default() };
        let condition = vk::ConditionalRenderingBeginInfoEXT::default().buffer(predicate.handle).offset(4).flags(flags);
        // SAFETY: the command buffer is recording, and the buffers are alive.
        gpu.run(|commands| unsafe {
            commands.fill_buffer(predicate.handle, 4, 4, value).barrier();
            (extension.fp().cmd_begin_conditional_rendering_ext)(commands.handle, &condition);
            (extension.fp().cmd_end_conditional_rendering_ext)(commands.execute(&[outer]).handle);
            commands.bind(&kernel).dispatch(1, 1, 1)
        });
        assert_same(&counts.read(), &[if (value != 0) != is_inverted { 11 } else { 1 }, 9]);
    }
}

/// A command that takes one argument, from an extension that `ash` does not have.
fn newer_command<T>(gpu: &Gpu, name: &CStr) -> unsafe extern "system" fn(vk::CommandBuffer, T) {
    // SAFETY: the device is alive, and the caller knows the command's signature.
    unsafe { std::mem::transmute(gpu.instance.get_device_proc_addr(gpu.device.handle(), name.as_ptr()).unwrap()) }
}

#[test]
fn indices_and_arguments_come_from_addresses_and_restart_at_a_chosen_index() {
    let device_extensions = &[
        ext::vertex_input_dynamic_state::NAME,
        ext::primitive_topology_list_restart::NAME,
        khr::buffer_device_address::NAME,
        c"VK_KHR_device_address_commands",
        c"VK_EXT_primitive_restart_index",
    ];
    // Older validation layers know neither of the last two.
    let gpu = Gpu::open(Options {
        api_version: vk::API_VERSION_1_3,
        validation: false,
        device_extensions,
        ..Options::default()
    });
    let indices = gpu.addressed_buffer(vk::BufferUsageFlags::INDEX_BUFFER, &[0u32, 1, 2, 3, 4]);
    let arguments = gpu.addressed_buffer(vk::BufferUsageFlags::INDIRECT_BUFFER, &[3u32, 1, 0, 0, 0]);
    // `VkBindIndexBuffer3InfoKHR` and `VkDrawIndirect2InfoKHR`, in words of 64 bits.
    let binding = [1_000_318_007, 0, indices.address() + 4, 16, (vk::IndexType::UINT32.as_raw() as u64) << 32];
    let draw = [1_000_318_009, 0, arguments.address(), 20, 20, 1 << 32];
    let words = gpu.buffer(&[10u32, 20, 30, 40, 50]);
    // SAFETY: the command buffer is recording, and the structures are laid out as Vulkan has them.
    let seen = observe(&gpu, "seen[gl_VertexIndex] = element", 5, true, |commands| unsafe {
        set_input(&gpu, commands.vertex_buffers(3, &[words.handle], &[0]), 4, 0);
        newer_command(&gpu, c"vkCmdBindIndexBuffer3KHR")(commands.handle, &binding);
        newer_command(&gpu, c"vkCmdSetPrimitiveRestartIndexEXT")(commands.handle, 2u32);
        newer_command(&gpu, c"vkCmdDrawIndexedIndirect2KHR")(commands.handle, &draw);
        commands
    });
    assert_same(&seen, &[u32::MAX, 20, u32::MAX, 40, u32::MAX]);
}

/// Zink binds OpenGL's client arrays so, having uploaded only the vertices from a draw's first on.
#[test]
fn vertices_may_be_bound_from_before_their_allocation() {
    let device_extensions =
        &[ext::vertex_input_dynamic_state::NAME, khr::buffer_device_address::NAME, c"VK_KHR_device_address_commands"];
    let options = Options { api_version: vk::API_VERSION_1_3, device_extensions, ..Options::default() };
    let gpu = Gpu::open(Options { validation: false, ..options });
    let words = gpu.addressed_buffer(vk::BufferUsageFlags::VERTEX_BUFFER, &[10u32, 20, 30]);
    // `VkBindVertexBuffer3InfoKHR`, in words of 64 bits.
    let binding = [1_000_318_008, 0, 0, words.address() - 8, 20, 0, 0];
    // SAFETY: the command buffer is recording, and that is the command's signature.
    let seen = observe(&gpu, "seen[gl_VertexIndex] = element", 6, true, |commands| unsafe {
        let bind = gpu.instance.get_device_proc_addr(gpu.device.handle(), c"vkCmdBindVertexBuffers3KHR".as_ptr());
        let bind: extern "system" fn(vk::CommandBuffer, u32, u32, &[u64; 7]) = std::mem::transmute(bind.unwrap());
        bind(commands.handle, 3, 1, &binding);
        set_input(&gpu, commands, 4, 0);
        commands.draw(6, 1, 0, 0)
    });
    assert_same(&seen, &[0, 0, 10, 20, 30, 0]);
}
