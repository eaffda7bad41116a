//! The SPIR-V front end and the scalar passes, with and without probes.
#![no_main]

use scoria_translate::probe::Probes;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for probes in [Probes::default(), Probes { checks: true, prints: true }] {
        scoria_fuzz::translate_spirv(bytes, probes);
    }
});
