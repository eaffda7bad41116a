//! The TGSI front end and the scalar passes.
#![no_main]

use scoria_translate::tgsi;

libfuzzer_sys::fuzz_target!(|text: &str| {
    _ = tgsi::translate(text, &tgsi::Options::default());
});
