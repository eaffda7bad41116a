//! `scoria info`: what the driver would use on this machine.

use anyhow::Result;
use scoria_driver::{SUBGROUP_SIZE, Settings};

use crate::files;
use crate::installation::Installation;

pub fn run() -> Result<()> {
    let Settings { threads, cpu, .. } = Settings::from_env()?;
    let library = Installation::find().map(|found| found.library.display().to_string());
    let rows = [
        ("device", format!("Scoria {}, a CPU device", env!("CARGO_PKG_VERSION"))),
        ("library", library.unwrap_or_else(|error| error.to_string())),
        ("cpu", cpu.name().to_owned()),
        ("features", cpu.features().collect::<Vec<_>>().join(" ")),
        ("subgroup", format!("{SUBGROUP_SIZE} lanes")),
        ("threads", threads.to_string()),
    ];
    files::write(None, rows.map(|(name, value)| format!("{:<10}{value}\n", format!("{name}:"))).concat().as_bytes())
}
