//! Link options that make the library a good guest.

fn main() {
    // LLVM's global state cannot be torn down, so unloading and loading again would leak it each time.
    println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete");
    println!("cargo::rerun-if-changed=build.rs");
}
