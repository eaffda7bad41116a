//! Links LLVM's own dependencies statically, so that the driver loads where they are missing or older,
//! and names this build for the caches.

#[path = "../scripts/build_id.rs"]
mod build_id;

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
    build_id::emit();
}
