//! Keeps `exit` from destroying LLVM's globals under a compile on another thread.

use std::sync::atomic::{AtomicU32, Ordering};

use parking_lot::{RwLock, RwLockReadGuard};

static IN_USE: RwLock<()> = RwLock::new(());
/// The process that has the compiling threads: a forked child does not.
static OWNER: AtomicU32 = AtomicU32::new(0);
static REGISTRATIONS: AtomicU32 = AtomicU32::new(0);

pub struct Permit(#[expect(dead_code, reason = "it is held, not read")] RwLockReadGuard<'static, ()>);

/// Gives nothing once the process is exiting.
pub fn permit() -> Option<Permit> {
    register();
    IN_USE.try_read().map(Permit)
}

impl Drop for Permit {
    fn drop(&mut self) {
        register();
    }
}

/// Handlers run last first, and LLVM makes some globals in its first compile, so this registers before and after that.
#[expect(unsafe_code)]
fn register() {
    extern "C" fn wait_for_compiles() {
        if OWNER.swap(0, Ordering::Relaxed) == std::process::id() {
            std::mem::forget(IN_USE.write());
        }
    }
    let earlier =
        REGISTRATIONS.try_update(Ordering::Relaxed, Ordering::Relaxed, |count| (count < 2).then_some(count + 1));
    // The second registration may come while the first handler waits, and must not have it lock again.
    if earlier == Ok(0) {
        OWNER.store(std::process::id(), Ordering::Relaxed);
    }
    if earlier.is_ok() {
        // SAFETY: the C library runs a shared object's handlers before it unloads that.
        unsafe { libc::atexit(wait_for_compiles) };
    }
}
