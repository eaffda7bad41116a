//! Buffers, shared memory, counters and images.

use scoria_driver::Stage::Compute;
use scoria_driver::host::{self, vk};
use scoria_driver::tgsi::Resource;

use crate::run::{DEVICE, arguments, bind, compute, compute_with};

#[test]
fn loads_swizzle_and_stores_mask() {
    let mut arguments = arguments();
    let buffer = bind(&mut arguments, Compute, Resource::Buffers, 2, &[1u32, 2, 3, 4, 5, 6]);
    bind(&mut arguments, Compute, Resource::Constants, 1, &[7u32, 8]);
    let body = "DCL BUFFER[2]  IMM UINT32 {4, 8, 24, 0}
        LOAD TEMP[0].xy, BUFFER[2].wxxx, IMM[0].x  RESQ TEMP[0].z, BUFFER[2]  LOAD TEMP[0].w, CONSTBUF[1].x, IMM[0].x
        STORE BUFFER[2].xzw, IMM[0].y, TEMP[0], COHERENT  STORE BUFFER[2].x, IMM[0].z, TEMP[0]";
    assert_eq!(compute_with(arguments, 1, body), [[5, 2, 24, 8]]);
    assert_eq!(host::read_buffer::<u32>(&buffer), [1, 2, 5, 4, 24, 8]);
}

#[test]
fn a_barrier_lets_invocations_exchange_shared_memory() {
    let body = "DCL MEMORY[0], SHARED  IMM UINT32 {4, 252, 24}
        UMUL TEMP[1].x, SV[0].x, IMM[0].x  STORE MEMORY[0].x, TEMP[1], SV[0].x  MEMBAR IMM[0].z  BARRIER
        UADD TEMP[1].x, IMM[0].y, -TEMP[1].x  LOAD TEMP[0].x, MEMORY[0], TEMP[1]";
    assert_eq!(compute(64, body), Vec::from_iter((0..64).rev()));
}

#[test]
fn atomics_give_the_old_word_in_buffers_counters_and_images() {
    let minus = |value: u32| value.wrapping_neg();
    for (opcode, old, operands, new) in [
        ("ATOMUADD", 12, [10, 0], 22),
        ("ATOMAND", 12, [10, 0], 8),
        ("ATOMOR", 12, [10, 0], 14),
        ("ATOMXOR", 12, [10, 0], 6),
        ("ATOMUMIN", 12, [minus(1), 0], 12),
        ("ATOMUMAX", 12, [minus(1), 0], minus(1)),
        ("ATOMIMIN", 12, [minus(1), 0], minus(1)),
        ("ATOMIMAX", 12, [minus(1), 0], 12),
        ("ATOMXCHG", 12, [10, 0], 10),
        ("ATOMCAS", 12, [12, 5], 5),
        ("ATOMCAS", 12, [5, 7], 12),
        ("ATOMFADD", 1.5f32.to_bits(), [2f32.to_bits(), 0], 3.5f32.to_bits()),
        ("ATOMINC_WRAP", 11, [12, 0], 12),
        ("ATOMINC_WRAP", 12, [12, 0], 0),
        ("ATOMDEC_WRAP", 12, [12, 0], 11),
        ("ATOMDEC_WRAP", 0, [12, 0], 12),
    ] {
        let mut arguments = arguments();
        let buffers =
            [Resource::Buffers, Resource::Counters].map(|kind| bind(&mut arguments, Compute, kind, 1, &[0, old]));
        let image = host::texture(&DEVICE, vk::Format::R32_UINT, [2, 1], 1, &[0, old]).unwrap();
        arguments.set_view(Resource::Images.binding(Compute), 0, image.clone()).unwrap();
        let values = if opcode == "ATOMCAS" { "IMM[0].x, IMM[0].y" } else { "IMM[0].x" };
        let body = format!(
            "DCL HWATOMIC[1][0..1]  DCL IMAGE[0], 2D, PIPE_FORMAT_R32_UINT, WR  IMM UINT32 {{{}, {}, 4}}  IMM UINT32 {{1}}
            {opcode} TEMP[0].x, BUFFER[1], IMM[0].z, {values}
            {opcode} TEMP[0].y, HWATOMIC[1][1], IMM[0].w, {values}
            {opcode} TEMP[0].z, IMAGE[0], IMM[1], {values}, 2D, PIPE_FORMAT_R32_UINT",
            operands[0], operands[1]
        );
        assert_eq!(compute_with(arguments, 1, &body), [[old, old, old, 0]], "{opcode}");
        let [buffer, counters] = buffers.map(|buffer| host::read_buffer::<u32>(&buffer));
        assert_eq!([buffer, counters, host::read_image(&DEVICE, &image.image).unwrap()], [[0, new]; 3], "{opcode}");
    }
}

#[test]
fn no_float_addition_is_lost_between_lanes() {
    let mut arguments = arguments();
    let sum = bind(&mut arguments, Compute, Resource::Buffers, 0, &[0f32]);
    compute_with(arguments, 40, "U2F TEMP[1].x, SV[0].x  ATOMFADD TEMP[0].x, BUFFER[0], TEMP[2], TEMP[1]");
    assert_eq!(host::read_buffer::<f32>(&sum), [780.0]);
}

#[test]
fn images_are_loaded_stored_and_measured() {
    let mut arguments = arguments();
    let image = host::texture(&DEVICE, vk::Format::R8G8B8A8_UINT, [2, 3], 1, &Vec::from_iter(0..24u8)).unwrap();
    arguments.set_view(Resource::Images.binding(Compute), 3, image.clone()).unwrap();
    let body = "DCL IMAGE[3], 2D, PIPE_FORMAT_R8G8B8A8_UINT, WR  IMM UINT32 {1, 2, 0, 0}
        LOAD TEMP[0], IMAGE[3], IMM[0]  RESQ TEMP[1], IMAGE[3], 2D  STORE IMAGE[3], IMM[0].zzzz, TEMP[1], RESTRICT, 2D";
    assert_eq!(compute_with(arguments, 1, body), [[20, 21, 22, 23]]);
    assert_eq!(host::read_image::<u8>(&DEVICE, &image.image).unwrap()[..5], [2, 3, 0, 1, 4]);
}
