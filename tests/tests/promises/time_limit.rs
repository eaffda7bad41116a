//! `SCORIA_TIMEOUT`: work that would never end loses the device, with one message.

use ash::prelude::VkResult;
use ash::vk;
use scoria_tests::{Gpu, Pass};

use crate::support::RGBA8;
use crate::support::listener::{Listener, listen};
use crate::support::scene::FULL_SCREEN;

/// `run` submits endless work. The device must then be lost, for a reason that ends so, and be destroyed.
#[track_caller]
fn assert_times_out(ending: &str, run: impl Fn(&Listener, &Gpu) -> (VkResult<()>, Vec<String>)) {
    let expected = format!("the device is lost: a submission ran for more than the 1s of SCORIA_TIMEOUT{ending}");
    let log = listen(("SCORIA_TIMEOUT", "1"), |listener, gpu| {
        assert_eq!(run(listener, gpu), (Err(vk::Result::ERROR_DEVICE_LOST), vec![expected.clone()]));
        // SAFETY: nothing uses the device after this.
        unsafe { gpu.device.destroy_device(None) };
    });
    assert_eq!(log, format!("scoria: error: {expected}\n"));
}

#[test]
fn endless_dispatches_lose_the_device() {
    let source = "
        layout(local_size_x = 64) in;
        layout(push_constant) uniform Pushed { uint step; };
        void main() { for (uint i = 0; i < 1; i += step) if (gl_LocalInvocationIndex > 40 + i) barrier(); }";
    assert_times_out(", in the compute shader of \"spin\"", |listener, gpu| {
        let kernel = listener.named(gpu.compute(source, &[]).build(), c"spin");
        listener.run(gpu.record(|commands| commands.bind(&kernel).push(0u32).dispatch(65535, 65535, 65535)).handle)
    });
}

#[test]
fn an_endless_fragment_shader_loses_the_device() {
    let fragment = "layout(location = 0) out vec4 result; void main() { while (gl_FragCoord.x > 0.0) result += 1.0; }";
    assert_times_out(", in the fragment shader of \"sky\"", |listener, _| listener.fill(fragment, &[]));
}

#[test]
fn an_event_that_is_never_set_loses_the_device() {
    assert_times_out("", |listener, gpu| {
        listener.run(gpu.record(|commands| commands.wait_event(gpu.event(), vk::PipelineStageFlags::HOST)).handle)
    });
}

/// Draws four billion triangles over a square target, with shaders that have no loop.
#[track_caller]
fn assert_crowd_times_out(side: u32) {
    let fragment = "layout(location = 0) out vec4 result; void main() { result = gl_FragCoord; }";
    assert_times_out(", in a draw of \"crowd\"", |listener, gpu| {
        let target = gpu.image(RGBA8, [side, side]).build();
        let pass = Pass::new(&[target.cleared([0f32; 4])]);
        let pipeline = listener.named(pass.pipeline(FULL_SCREEN, fragment).build(), c"crowd");
        listener.run(gpu.record(|commands| commands.pass(&pass, |c| c.bind(&pipeline).draw(3, !0, 0, 0))).handle)
    });
}

#[test]
fn endless_geometry_loses_the_device() {
    assert_crowd_times_out(1);
}

#[test]
fn endless_tiles_lose_the_device() {
    assert_crowd_times_out(2048);
}

#[test]
fn a_long_run_of_commands_loses_the_device() {
    assert_times_out("", |listener, gpu| {
        let buffer = gpu.zeroed::<u32>(1 << 20);
        let fills =
            gpu.secondary(None, |c| (0..10_000).fold(c, |c, word| c.fill_buffer(buffer.handle, 0, 4 << 20, word)));
        listener.run(gpu.record(|commands| commands.execute(&[fills; 10_000])).handle)
    });
}
