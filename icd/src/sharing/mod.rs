//! Memory, fences and semaphores that other devices and processes use too.

mod memory;
mod sync;

use std::os::fd::{BorrowedFd, FromRawFd, OwnedFd};

use ash::vk;
pub use memory::*;
pub use sync::*;

use crate::error::{Error, Result};

fn invalid_handle(cause: impl std::fmt::Display) -> Error {
    Error::logged(vk::Result::ERROR_INVALID_EXTERNAL_HANDLE, cause)
}

/// Imports the application's file descriptor, which is ours to close only if that succeeds.
fn consume<T>(descriptor: i32, import: impl FnOnce(BorrowedFd) -> Result<T>) -> Result<T> {
    if descriptor < 0 {
        return Err(invalid_handle(format_args!("{descriptor} is not a file descriptor")));
    }
    // SAFETY: the application vouches for the descriptor, and gives it up with a successful import.
    unsafe {
        let imported = import(BorrowedFd::borrow_raw(descriptor))?;
        drop(OwnedFd::from_raw_fd(descriptor));
        Ok(imported)
    }
}
