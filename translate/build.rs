//! Links LLVM's own dependencies statically, so that the driver loads where they are missing or older,
//! and names this build for the caches.

use std::path::{Path, PathBuf};
use std::process::Command;

fn main() {
    let out_dir = std::env::var("OUT_DIR").expect("cargo sets it");
    for library in ["stdc++", "ffi", "z", "zstd"] {
        let found = Command::new("cc").arg(format!("-print-file-name=lib{library}.a")).output().expect("cc runs");
        let archive = PathBuf::from(String::from_utf8_lossy(&found.stdout).trim());
        assert!(archive.is_file(), "lib{library}.a is missing: `make deps` installs it");
        std::fs::copy(&archive, Path::new(&out_dir).join(format!("lib{library}.a")))
            .expect("the build directory is writable");
        println!("cargo::rustc-link-lib=static:-bundle={library}");
    }
    println!("cargo::rustc-link-search=native={out_dir}");

    let mut hasher = blake3::Hasher::new();
    for entry in walkdir::WalkDir::new("src").sort_by_file_name() {
        let entry = entry.expect("the source is readable");
        if entry.file_type().is_file() {
            hasher.update(&std::fs::read(entry.path()).expect("the source is readable"));
        }
    }
    println!("cargo::rustc-env=SCORIA_BUILD_ID={}", hasher.finalize());
    println!("cargo::rerun-if-changed=src");
}
