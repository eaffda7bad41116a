//! Link options that make the library a good guest.

fn main() {
    // LLVM's global state cannot be torn down, so unloading and loading again would leak it each time.
    println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete");
    // The linker runs in the workspace's root. An absolute path would go stale when the checkout moves.
    println!("cargo::rustc-cdylib-link-arg=-Ticd/constructors.ld");
    println!("cargo::rustc-cdylib-link-arg=-Wl,-z,start-stop-visibility=hidden");
    println!("cargo::rerun-if-changed=constructors.ld");
}
