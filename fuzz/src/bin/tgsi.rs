//! The TGSI front end, the probes, the passes and widening.
#![no_main]

use scoria_fuzz::{compile, mutate, translate_tgsi};

libfuzzer_sys::fuzz_target!(|text: &str| {
    translate_tgsi(text).iter().for_each(compile);
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, room: usize, seed: u32| {
    mutate::with(mutate::tgsi, data, size, room, seed)
});
