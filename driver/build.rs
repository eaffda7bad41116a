//! Names this build for the caches.

#[path = "../scripts/build_id.rs"]
mod build_id;

fn main() {
    build_id::emit();
}
