//! Finds the driver under test and makes the loader see it alone.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

/// Names the manifest of another driver to run in place of Scoria, to prove a test right.
pub const OVERRIDE_VARIABLE: &str = "SCORIA_TEST_DRIVER";

/// Stands in for `XDG_CACHE_HOME`. Without it Scoria has no disk cache, so that no run depends on an earlier one.
pub const CACHE_VARIABLE: &str = "SCORIA_TEST_CACHE";

/// The cargo profile directory that this program was built in, such as `target/debug`.
fn profile_directory() -> PathBuf {
    let program = std::env::current_exe().expect("the program has a path");
    let directory = program.ancestors().skip(1).find(|directory| !directory.ends_with("deps"));
    directory.expect("the program is in a directory").to_owned()
}

/// Returns the path of a file kept among the build products, which `contents` makes if it is missing.
pub(crate) fn cached_file(name: &str, contents: impl FnOnce() -> Vec<u8>) -> PathBuf {
    let directory = profile_directory().join("harness");
    let path = directory.join(name);
    if !path.exists() {
        std::fs::create_dir_all(&directory).expect("the build directory is writable");
        // Other tests may be reading the same path, so it appears whole or not at all.
        let mut file = tempfile::NamedTempFile::new_in(&directory).expect("the build directory is writable");
        file.write_all(&contents()).expect("the disk has room");
        file.persist(&path).expect("the build directory is writable");
    }
    path
}

/// The Scoria library of the profile that this program was built in.
pub fn library() -> PathBuf {
    profile_directory().join("libvulkan_scoria.so")
}

/// The text of a manifest for the Scoria library at the absolute path `library`.
pub fn manifest_text(library: &Path) -> String {
    include_str!("../../scripts/scoria_icd.json").replace("\"./libvulkan_scoria.so\"", &format!("{library:?}"))
}

/// The manifest of the driver under test.
pub fn manifest() -> PathBuf {
    std::env::var_os(OVERRIDE_VARIABLE).map(PathBuf::from).unwrap_or_else(|| {
        let library = library();
        assert!(library.exists(), "{} is missing: `cargo build -p scoria-icd` makes it", library.display());
        let text = manifest_text(&library);
        cached_file(&format!("{:016x}.json", fingerprint(&text)), || text.into_bytes())
    })
}

/// The environment in which the loader sees the driver under test, and no other driver or implicit layer.
///
/// The driver's shader cache goes among the build products, not in the user's home.
pub fn environment() -> [(&'static str, PathBuf); 4] {
    environment_for(manifest())
}

/// As [`environment`], for the driver that `manifest` names.
pub fn environment_for(manifest: PathBuf) -> [(&'static str, PathBuf); 4] {
    let cache = std::env::var_os(CACHE_VARIABLE).map(PathBuf::from);
    [
        ("VK_DRIVER_FILES", manifest),
        ("VK_LOADER_LAYERS_DISABLE", "~implicit~".into()),
        ("SCORIA_CACHE", if cache.is_some() { "on" } else { "off" }.into()),
        ("XDG_CACHE_HOME", cache.unwrap_or_else(|| profile_directory().join("harness/cache"))),
    ]
}

/// A hash that is the same in every process of one build.
pub fn fingerprint(value: impl std::hash::Hash) -> u64 {
    use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}

/// The system's Vulkan loader, set to see only the driver under test.
pub fn loader() -> &'static ash::Entry {
    static LOADER: OnceLock<ash::Entry> = OnceLock::new();
    LOADER.get_or_init(|| {
        for (name, value) in environment() {
            // SAFETY: Rust locks its own uses of the environment, and no C code runs before the loader is loaded.
            unsafe { std::env::set_var(name, value) };
        }
        // SAFETY: the loader is kept for the life of the process.
        unsafe { ash::Entry::load() }.expect("the Vulkan loader is installed: `make deps` installs it")
    })
}
