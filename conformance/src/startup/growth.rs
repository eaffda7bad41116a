//! How compile time grows with a shader's size. The shader is a chain of steps with branches, loops and loads.

use std::time::Instant;

use anyhow::{Result, ensure};
use ash::vk;
use scoria_tests::shader::Source;
use scoria_tests::{Gpu, Random};

use crate::measure::Measurement;

const STEPS: u32 = 40;
const INVOCATIONS: usize = 64;

fn step_source(step: u32) -> String {
    format!(
        "a = a * {factor}u + (b >> {shift});
        if ((a & 4u) != 0u) b ^= table[(a >> 3) % {INVOCATIONS}u] + {step}u; else b += a;
        {}\n",
        if step.is_multiple_of(4) { "for (uint i = 0u; i < (b & 3u); i++) a = a * 5u + i;" } else { "" },
        factor = 2 * step + 3,
        shift = step % 13 + 1,
    )
}

/// What [`step_source`] does.
fn step_on_host((a, b): (u32, u32), step: u32, table: &[u32]) -> (u32, u32) {
    let a = a.wrapping_mul(2 * step + 3).wrapping_add(b >> (step % 13 + 1));
    let b = if a & 4 != 0 { b ^ table[(a >> 3) as usize % INVOCATIONS].wrapping_add(step) } else { b.wrapping_add(a) };
    let rounds = if step.is_multiple_of(4) { b & 3 } else { 0 };
    ((0..rounds).fold(a, |a, i| a.wrapping_mul(5).wrapping_add(i)), b)
}

/// From creating the pipeline to the fence of one workgroup, since a driver may compile at either.
fn time(gpu: &Gpu, steps: u32) -> Result<Measurement> {
    let source = Source::from(format!(
        "layout(local_size_x = {INVOCATIONS}) in;
        layout(binding = 0) readonly buffer Table {{ uint table[]; }};
        layout(binding = 1) writeonly buffer Results {{ uint results[]; }};
        void main() {{
            uint a = gl_GlobalInvocationID.x, b = table[a];
            {}
            results[gl_GlobalInvocationID.x] = a ^ b;
        }}",
        String::from_iter((0..steps).map(step_source)),
    ));
    let source = Source::Spirv(source.spirv(vk::ShaderStageFlags::COMPUTE));
    let (table, results) = (Random(1).values::<u32>(INVOCATIONS), gpu.zeroed::<u32>(INVOCATIONS));
    let bindings = [gpu.buffer(&table).storage(), results.storage()];

    let start = Instant::now();
    gpu.dispatch(source, &bindings, [1, 1, 1]);
    let measurement = Measurement::new(vec![start.elapsed()], gpu)?;

    let last = |first| (0..steps).fold(first, |state, step| step_on_host(state, step, &table));
    let expected = (0..).zip(table.iter().copied()).map(last).map(|(a, b)| a ^ b);
    ensure!(results.read().into_iter().eq(expected), "the generated shader's results are wrong");
    Ok(measurement)
}

pub fn run(gpu: &Gpu, scale: u32) -> Result<Measurement> {
    // What a compiler does only once would hide the growth.
    time(gpu, 1)?;
    time(gpu, STEPS * scale)
}
