//! The least that a process can ask of a driver.

use std::time::{Duration, SystemTime};

use anyhow::{Result, ensure};
use ash::vk;
use scoria_tests::{Gpu, Pass};

use super::Arguments;
use crate::measure::{Measurement, WARM_UP, repeat};
use crate::texture::color_target;

const SIZE: u32 = 256;

/// Nanoseconds on a clock that two processes share.
pub fn now() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos() as u64
}

/// From the start of the process to the fence of a triangle over the target's upper left half.
pub fn triangle(gpu: &Gpu, arguments: &Arguments) -> Result<Measurement> {
    let vertex = "layout(location = 0) in vec2 position; void main() { gl_Position = vec4(position, 0, 1); }";
    let fragment = "layout(location = 0) out vec4 color; void main() { color = vec4(1, 0, 1, 1); }";
    let target = color_target(gpu, vk::Format::R8G8B8A8_UNORM, [SIZE; 2]);
    let pass = Pass::new(&[target.cleared([0f32; 4])]);
    let pipeline = pass.pipeline(vertex, fragment).vertices::<[f32; 2]>(&[(vk::Format::R32G32_SFLOAT, 0)]).build();
    let corners = gpu.buffer(&[[-1f32, -1.0], [1.0, -1.0], [-1.0, 1.0]]);
    gpu.run(|commands| commands.pass(&pass, |commands| commands.bind(&pipeline).vertices(&corners).draw(3, 1, 0, 0)));
    let measurement = Measurement::new(vec![Duration::from_nanos(now().saturating_sub(arguments.started))], gpu)?;

    // The pixels whose centres lie on the long edge are outside, since that is a right edge.
    let expected =
        (0..SIZE * SIZE).map(|at| if at % SIZE + at / SIZE < SIZE - 1 { [255, 0, 255, 255] } else { [0; 4] });
    ensure!(target.picture().pixels.into_iter().eq(expected), "the triangle is wrong");
    Ok(measurement)
}

/// One workgroup, from submit to fence, again and again.
pub fn dispatch(gpu: &Gpu, arguments: &Arguments) -> Result<Measurement> {
    let source = "layout(local_size_x = 64) in;
        layout(binding = 0) buffer Counts { uint counts[]; };
        void main() { counts[gl_GlobalInvocationID.x]++; }";
    let (counts, fence) = (gpu.zeroed::<u32>(64), gpu.fence());
    let pipeline = gpu.compute(source, &[counts.storage()]).build();
    let commands = gpu.record(|commands| commands.bind(&pipeline).dispatch(1, 1, 1));
    let [warm_up, times] = [WARM_UP, arguments.seconds].map(|duration| repeat(|| commands.submit(fence), 1, duration));
    ensure!(counts.read() == [(warm_up.len() + times.len()) as u32; 64], "a dispatch was lost");
    Measurement::new(times, gpu)
}
