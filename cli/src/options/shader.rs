//! The options that name a shader.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};
use scoria_driver::host::{self, LoadOptions};
use scoria_driver::{Device, Shader, Stage};

use super::values;
use crate::files;

#[derive(clap::Args)]
pub struct Source {
    /// A SPIR-V module or TGSI text, or - for standard input
    shader: PathBuf,
    /// The entry point, if the SPIR-V module has several
    #[arg(long, short, value_name = "NAME")]
    entry: Option<String>,
    /// A specialisation constant, written as in GLSL: true, -3, 2.0, 2.0lf or 0xff
    #[arg(long = "spec", value_name = "ID=VALUE", value_parser = values::specialization)]
    specialization: Vec<(u32, u64)>,
}

pub struct Loaded {
    pub shader: Arc<Shader>,
    pub is_spirv: bool,
}

impl Source {
    /// A file with one entry point.
    pub fn plain(shader: PathBuf) -> Self {
        Self { shader, entry: None, specialization: Vec::new() }
    }

    pub fn load(&self, device: &Device, stage: Option<Stage>) -> Result<Loaded> {
        let bytes = files::read(&self.shader)?;
        // The last value for an id wins, as for other options, and the translator takes the first.
        let specialization = &self.specialization.iter().rev().copied().collect::<Vec<_>>();
        let options = LoadOptions { stage, entry_point: self.entry.as_deref(), specialization, ..Default::default() };
        let shader = host::load(device, &bytes, &options).with_context(|| self.name())?;
        Ok(Loaded { shader, is_spirv: host::is_spirv(&bytes) })
    }

    pub fn name(&self) -> String {
        if files::is_stream(&self.shader) { "standard input".into() } else { self.shader.display().to_string() }
    }
}
