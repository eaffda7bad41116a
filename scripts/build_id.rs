//! For build scripts: names a build of a crate, so that caches ignore what other builds made.

/// Sets `SCORIA_BUILD_ID` to a hash of the crate's source, its dependencies' versions and the compiler's.
pub fn emit() {
    let rustc = std::process::Command::new(std::env::var("RUSTC").expect("cargo sets it")).arg("--version").output();
    let mut hasher = blake3::Hasher::new();
    hasher.update(&rustc.expect("rustc runs").stdout);
    for root in ["src", "../Cargo.lock"] {
        for entry in walkdir::WalkDir::new(root).sort_by_file_name() {
            let entry = entry.expect("the source is readable");
            if entry.file_type().is_file() {
                hasher.update(&std::fs::read(entry.path()).expect("the source is readable"));
            }
        }
        println!("cargo::rerun-if-changed={root}");
    }
    println!("cargo::rustc-env=SCORIA_BUILD_ID={}", hasher.finalize());
}
