//! Translates the contents of a file, in whichever language they are.

use std::sync::Arc;

use super::layout;
use crate::{
    Device, Error, MAX_GEOMETRY_INVOCATIONS, MAX_GEOMETRY_VERTICES, MAX_PATCH_SIZE, Result, SUBGROUP_SIZE, Shader,
    Stage, spirv, tgsi,
};

const SPIRV_MAGIC: u32 = 0x0723_0203;

#[derive(Clone, Copy, Debug, Default)]
pub struct LoadOptions<'a> {
    /// Picks among the entry points of a SPIR-V module. The shader must be of this stage.
    pub stage: Option<Stage>,
    /// Picks among the entry points of a SPIR-V module.
    pub entry_point: Option<&'a str>,
    /// As in [`spirv::Options`].
    pub specialization: &'a [(u32, u64)],
    pub tgsi: tgsi::Options,
}

/// How to read a word, if the bytes are SPIR-V.
fn byte_order(bytes: &[u8]) -> Option<fn([u8; 4]) -> u32> {
    let first = *bytes.first_chunk()?;
    [u32::from_le_bytes, u32::from_be_bytes].into_iter().find(|read| read(first) == SPIRV_MAGIC)
}

pub fn is_spirv(bytes: &[u8]) -> bool {
    byte_order(bytes).is_some()
}

/// Translates a SPIR-V module or TGSI text, for use with [`super::Arguments`].
pub fn load(device: &Device, bytes: &[u8], options: &LoadOptions) -> Result<Arc<Shader>> {
    let Some(read) = byte_order(bytes) else { return load_tgsi(device, &String::from_utf8_lossy(bytes), options) };
    let (words, rest) = bytes.as_chunks();
    if !rest.is_empty() {
        let reason = "the module ends in the middle of a word".into();
        return Err(scoria_translate::Error::Malformed { word: words.len(), reason }.into());
    }
    let words: Vec<u32> = words.iter().copied().map(read).collect();
    let (stage, entry_point) = &choose(spirv::entry_points(&words)?, options)?;
    let (stage, specialization) = (*stage, options.specialization);
    let options = spirv::Options { stage, entry_point, specialization, width: SUBGROUP_SIZE, multiview: false };
    Shader::from_spirv(device, &words, &options, layout(), None)
}

fn load_tgsi(device: &Device, text: &str, options: &LoadOptions) -> Result<Arc<Shader>> {
    let shader = Shader::from_tgsi(device, text, &options.tgsi, layout())?;
    if !options.specialization.is_empty() {
        return Err(Error::Invalid("TGSI has no specialisation constants".into()));
    }
    let modes = &shader.code.modes;
    let most_vertices = if shader.code.stage == Stage::Geometry { MAX_GEOMETRY_VERTICES } else { MAX_PATCH_SIZE };
    if modes.output_vertices > most_vertices || modes.invocations > MAX_GEOMETRY_INVOCATIONS {
        let limits = format!("{most_vertices} output vertices or {MAX_GEOMETRY_INVOCATIONS} invocations");
        return Err(Error::Unsupported(format!("a {} shader with more than {limits}", shader.code.stage)));
    }
    choose(vec![(shader.code.stage, "main".into())], options).map(|_| shader)
}

fn choose(mut entry_points: Vec<(Stage, String)>, options: &LoadOptions) -> Result<(Stage, String)> {
    let describe = |(stage, name): &(Stage, String)| format!("`{name}` ({stage})");
    let all = entry_points.iter().map(describe).collect::<Vec<_>>().join(", ");
    entry_points.retain(|(stage, name)| {
        options.stage.is_none_or(|wanted| wanted == *stage) && options.entry_point.is_none_or(|wanted| wanted == name)
    });
    let stage = options.stage.map(|stage| format!("{stage} ")).unwrap_or_default();
    let name = options.entry_point.map(|name| format!(" named `{name}`")).unwrap_or_default();
    match entry_points.len() {
        1 => Ok(entry_points.remove(0)),
        0 if all.is_empty() => Err(Error::Invalid("there is no graphics or compute entry point".into())),
        0 => Err(Error::Invalid(format!("there is no {stage}entry point{name}, only {all}"))),
        _ => Err(Error::Invalid(format!("choose an entry point by name or by stage: there are {all}"))),
    }
}
