//! Finds the driver from this program's own place, so that a package works wherever it is put.

use std::fs::Permissions;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

const LIBRARY: &str = "libvulkan_scoria.so";
const MANIFEST: &str = "scoria_icd.json";
/// It names a library beside itself.
const BUILD_MANIFEST_TEXT: &str = include_str!("../../scripts/scoria_icd.json");

pub struct Installation {
    pub library: PathBuf,
    manifest: PathBuf,
}

impl Installation {
    /// A build has the library beside the command. An installed tree is as `packaging/stage` makes it.
    pub fn find() -> Result<Self> {
        let program = std::env::current_exe().context("cannot find this program's own path")?;
        let built = Self { library: program.with_file_name(LIBRARY), manifest: program.with_file_name(MANIFEST) };
        let prefix = program.ancestors().nth(2).unwrap_or(Path::new("/"));
        let installed = Self {
            library: prefix.join("lib/scoria").join(LIBRARY),
            manifest: prefix.join("share/vulkan/icd.d").join(MANIFEST),
        };
        if built.library.exists() {
            Ok(built)
        } else if let Some(missing) = [&installed.library, &installed.manifest].into_iter().find(|it| !it.exists()) {
            bail!("{} is missing, and there is no {LIBRARY} beside {}", missing.display(), program.display())
        } else {
            Ok(installed)
        }
    }

    /// `cargo build` alone leaves none, so a build's may have to be written.
    pub fn manifest(&self) -> Result<&Path> {
        if !self.manifest.exists() {
            self.write_manifest().with_context(|| format!("cannot write the manifest {}", self.manifest.display()))?;
        }
        Ok(&self.manifest)
    }

    /// Another process may be reading it, so it appears whole or not at all.
    fn write_manifest(&self) -> Result<()> {
        let directory = self.manifest.parent().context("it has no directory")?;
        let mut file = tempfile::Builder::new().permissions(Permissions::from_mode(0o644)).tempfile_in(directory)?;
        file.write_all(BUILD_MANIFEST_TEXT.as_bytes())?;
        file.persist(&self.manifest)?;
        Ok(())
    }
}
