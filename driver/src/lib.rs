//! The Scoria device, as a safe Rust API.
