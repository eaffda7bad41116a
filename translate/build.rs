//! Links LLVM's own dependencies statically, so that the driver loads where they are missing or older.

use std::process::Command;

fn main() {
    for library in ["stdc++", "ffi", "z", "zstd"] {
        let found = Command::new("cc").arg(format!("-print-file-name=lib{library}.a")).output().expect("cc runs");
        let archive = std::path::PathBuf::from(String::from_utf8_lossy(&found.stdout).trim());
        assert!(archive.is_file(), "lib{library}.a is missing: `make deps` installs it");
        let link =
            std::path::Path::new(&std::env::var("OUT_DIR").expect("cargo sets it")).join(format!("lib{library}.a"));
        std::fs::copy(&archive, &link).expect("the build directory is writable");
        println!("cargo::rustc-link-lib=static:-bundle={library}");
    }
    println!("cargo::rustc-link-search=native={}", std::env::var("OUT_DIR").expect("cargo sets it"));
    println!("cargo::rerun-if-changed=build.rs");
}
