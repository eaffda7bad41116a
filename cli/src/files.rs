//! Input and output, where `-` names the standard streams.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::Path;

use anyhow::{Context, Result};

pub fn is_stream(path: &Path) -> bool {
    path == "-"
}

pub fn read(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = if is_stream(path) {
        io::stdin().read_to_end(&mut bytes)
    } else {
        File::open(path).and_then(|mut file| file.read_to_end(&mut bytes))
    };
    read.map(|_| bytes).with_context(|| format!("cannot read {}", path.display()))
}

/// Leaves no partial file behind.
pub fn write(path: Option<&Path>, bytes: &[u8]) -> Result<()> {
    let Some(path) = path.filter(|path| !is_stream(path)) else {
        return match io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()) {
            Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
            other => other.context("cannot write the output"),
        };
    };
    let written = File::create(path).and_then(|mut file| {
        file.write_all(bytes).inspect_err(|_| {
            if fs::symlink_metadata(path).is_ok_and(|found| found.is_file()) {
                _ = fs::remove_file(path);
            }
        })
    });
    written.with_context(|| format!("cannot write {}", path.display()))
}
