//! What the targets and their seeds share.

use scoria_translate::probe::Probes;
use scoria_translate::{Shader, spirv};

/// The first entry point of a module, if it is accepted.
pub fn translate_spirv(bytes: &[u8], probes: Probes) -> Option<Shader> {
    let words = bytemuck::pod_collect_to_vec(bytes);
    let (stage, name) = spirv::entry_points(&words).ok()?.into_iter().next()?;
    let options = spirv::Options { stage, entry_point: &name, specialization: &[], width: 16, multiview: false };
    spirv::translate_with(&words, &options, probes).ok()
}
