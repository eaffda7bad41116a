//! The SPIR-V front end, the probes, the passes and widening.
#![no_main]

use scoria_fuzz::{compile, mutate, translate_spirv};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    translate_spirv(bytes).iter().for_each(compile);
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, room: usize, seed: u32| {
    mutate::with(mutate::spirv, data, size, room, seed)
});
