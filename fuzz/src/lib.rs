//! What the targets and their seeds share.

mod kernel;
pub mod mutate;

use scoria_translate::probe::Checks;
use scoria_translate::{Shader, spirv, tgsi};

pub use self::kernel::compile;

/// The word of a SPIR-V header that names the generator, and that no driver reads.
const GENERATOR: usize = 2;

/// The subgroup size and the checks that some number from an input picks.
fn variant(number: usize) -> (u32, Checks) {
    (4 << (number % 5), if number % 4 == 1 { Checks::On } else { Checks::Off })
}

/// The first entry point of a module, if it is accepted.
pub fn translate_spirv(bytes: &[u8]) -> Option<Shader> {
    let words: Vec<u32> = bytemuck::pod_collect_to_vec(bytes);
    let (stage, name) = spirv::entry_points(&words).ok()?.into_iter().next()?;
    let (width, checks) = variant(words[GENERATOR] as usize + words.len());
    let options = spirv::Options { stage, entry_point: &name, specialization: &[], width, multiview: width == 16 };
    spirv::translate_with(&words, &options, checks).ok()
}

pub fn translate_tgsi(text: &str) -> Option<Shader> {
    let (width, checks) = variant(text.len());
    tgsi::translate_with(text, &tgsi::Options { width, ..tgsi::Options::default() }, checks).ok()
}
