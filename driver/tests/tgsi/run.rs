//! Runs small shaders.

use std::sync::{Arc, LazyLock};

use bytemuck::Pod;
use scoria_driver::host::{self, Arguments, Draw, LoadOptions, vk};
use scoria_driver::tgsi::{self, Resource};
use scoria_driver::{Buffer, Device, Settings, Shader, Stage, compute};
use scoria_translate::Tier;

pub static DEVICE: LazyLock<Arc<Device>> =
    LazyLock::new(|| Device::new(&Settings { tier: Tier::Jit, ..Settings::default() }).unwrap());

/// One triangle over the target, whose `GENERIC[0]` runs from 0 to 1.
pub const COVER: &str = "VERT
    DCL IN[0]  DCL OUT[0], POSITION  DCL OUT[1], GENERIC[0]  IMM[0] FLT32 {0.5}
    MOV OUT[0], IN[0]  MAD OUT[1], IN[0], IMM[0].x, IMM[0].x  END";

pub fn load(text: &str) -> Arc<Shader> {
    host::load(&DEVICE, text.as_bytes(), &LoadOptions::default()).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

pub fn arguments() -> Arguments {
    Arguments::new(&DEVICE)
}

pub fn bind<T: Pod>(arguments: &mut Arguments, stage: Stage, kind: Resource, index: u32, values: &[T]) -> Arc<Buffer> {
    let buffer = host::buffer(&DEVICE, values).unwrap();
    arguments.set_buffer(kind.binding(stage), index, buffer.clone()).unwrap();
    buffer
}

/// Gives the `TEMP[0]` of each invocation. `SV[0].x` is its number, and `TEMP[1..7]` and `ADDR[0]` are declared.
pub fn compute_with(mut arguments: Arguments, invocations: u32, body: &str) -> Vec<[u32; 4]> {
    let (main, subroutines) =
        body.split_once("BGNSUB").map_or((body, String::new()), |(main, rest)| (main, format!("BGNSUB{rest}")));
    let text = format!(
        "COMP  PROPERTY CS_FIXED_BLOCK_WIDTH {invocations}
        DCL SV[0], THREAD_ID  DCL TEMP[0..8]  DCL ADDR[0]
        {main}
        UMUL TEMP[8].x, SV[0].x, CONST[31][0].x  STORE BUFFER[31], TEMP[8], TEMP[0]  END
        {subroutines}"
    );
    bind(&mut arguments, Stage::Compute, Resource::Constants, 31, &[16u32]);
    let results = bind(&mut arguments, Stage::Compute, Resource::Buffers, 31, &vec![[0u32; 4]; invocations as usize]);
    compute::dispatch(&DEVICE, &load(&text), arguments.bindings(), [0; 3], [1; 3]).unwrap();
    host::read_buffer(&results)
}

/// The `TEMP[0].x` of each invocation.
pub fn compute(invocations: u32, body: &str) -> Vec<u32> {
    compute_with(arguments(), invocations, body).into_iter().map(|[x, ..]| x).collect()
}

pub fn float_target(size: [u32; 2]) -> Arc<scoria_driver::ImageView> {
    host::image(&DEVICE, vk::Format::R32G32B32A32_SFLOAT, size).unwrap()
}

/// `change` sees the draw before it runs. The vertex shader's `IN[0]` covers the target.
pub fn draw_with(
    mut arguments: Arguments,
    [vertex, fragment]: [&str; 2],
    size: [u32; 2],
    change: impl FnOnce(&mut Draw),
) -> Vec<[f32; 4]> {
    let target = float_target(size);
    let mut draw = Draw::new(load(vertex), load(fragment), target.clone(), 3);
    let corners = host::buffer(&DEVICE, &[-1f32, -1.0, -1.0, 3.0, 3.0, -1.0]).unwrap();
    draw.set_input(0, vk::Format::R32G32_SFLOAT, corners).unwrap();
    change(&mut draw);
    arguments.push_constants(tgsi::TARGET_SIZE_OFFSET, bytemuck::cast_slice(&size.map(|side| side as f32)));
    host::draw(&DEVICE, &draw, &arguments).unwrap();
    host::read_image(&DEVICE, &target.image).unwrap()
}

/// Gives each pixel's `OUT[0]`. `IN[0]` runs from 0 to 1, and `TEMP[0..3]` are declared.
pub fn shade(arguments: Arguments, size: [u32; 2], body: &str) -> Vec<[f32; 4]> {
    let text = format!("FRAG  DCL IN[0], GENERIC[0], PERSPECTIVE  DCL OUT[0], COLOR  DCL TEMP[0..3]\n{body}\nEND");
    draw_with(arguments, [COVER, &text], size, |_| ())
}
