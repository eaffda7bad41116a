//! Counters that only grow, kept in this process or in a file that others map too, or moved on by a sync file.

use std::os::fd::{BorrowedFd, OwnedFd};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering};

use rustix::event::{PollFd, PollFlags, poll};
use rustix::thread::futex;
use rustix::time::Timespec;

use crate::memory::SharedFile;
use crate::{Error, Result};

/// The longest sleep on a timeline, after which the sleeper checks that it is still wanted.
const NAP: Timespec = Timespec { tv_sec: 0, tv_nsec: 100_000_000 };

/// What a shared timeline stands for. The values are unlikely to begin any other file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub(super) enum Role {
    Fence = u32::from_le_bytes(*b"ScFe"),
    BinarySemaphore = u32::from_le_bytes(*b"ScBi"),
    TimelineSemaphore = u32::from_le_bytes(*b"ScTi"),
}

#[derive(Default)]
#[repr(C)]
struct Counters {
    role: AtomicU32,
    /// The futex on which other processes wait for `value` to grow.
    changes: AtomicU32,
    value: AtomicU64,
    /// The value that a wait is for, where the wait does not say.
    awaited: AtomicU64,
}

impl Counters {
    fn new(value: u64, awaited: u64) -> Self {
        Self { value: value.into(), awaited: awaited.into(), ..Default::default() }
    }
}

fn is_readable_within(file: &OwnedFd, time: &Timespec) -> bool {
    poll(&mut [PollFd::new(file, PollFlags::IN)], Some(time)).is_ok_and(|ready| ready > 0)
}

enum Home {
    Private(Counters),
    /// The file is the size of [`Counters`].
    Shared(SharedFile),
    /// The value is at least 1 once the file is readable.
    SyncFile(Counters, OwnedFd),
}

#[derive(Clone)]
pub(crate) struct Timeline(Arc<Home>);

impl Default for Timeline {
    fn default() -> Self {
        Self::new(0, 0)
    }
}

impl Timeline {
    pub(super) fn new(value: u64, awaited: u64) -> Self {
        Self(Arc::new(Home::Private(Counters::new(value, awaited))))
    }

    /// Awaits the signal of a sync file.
    pub(super) fn of_sync_file(file: BorrowedFd) -> Result<Self> {
        let file = file.try_clone_to_owned().map_err(|cause| Error::Import(cause.to_string()))?;
        Ok(Self(Arc::new(Home::SyncFile(Counters::new(0, 1), file))))
    }

    /// A timeline in the same state that can be exported.
    pub(super) fn to_shared(&self, role: Role) -> Result<Self> {
        let shared = Self(Arc::new(Home::Shared(SharedFile::create("scoria-sync", size_of::<Counters>() as u64)?)));
        shared.counters().role.store(role as u32, Ordering::Relaxed);
        shared.counters().value.store(self.value(), Ordering::Relaxed);
        shared.awaited().store(self.awaited().load(Ordering::Relaxed), Ordering::Relaxed);
        Ok(shared)
    }

    pub(super) fn import(descriptor: BorrowedFd, role: Role) -> Result<Self> {
        Some(SharedFile::open(descriptor)?)
            .filter(|file| file.mapping.len() == size_of::<Counters>())
            .map(|file| Self(Arc::new(Home::Shared(file))))
            .filter(|timeline| timeline.counters().role.load(Ordering::Relaxed) == role as u32)
            .ok_or_else(|| Error::Import(format!("the file descriptor was not exported from a {role:?}")))
    }

    pub(super) fn export(&self) -> Result<OwnedFd> {
        match &*self.0 {
            Home::Shared(file) => file.export(),
            _ => Err(Error::Invalid("the fence or semaphore was not created for export".into())),
        }
    }

    fn counters(&self) -> &Counters {
        match &*self.0 {
            Home::Private(counters) | Home::SyncFile(counters, _) => counters,
            // SAFETY: the mapping starts on a page and is large enough, and any bytes are valid atomics.
            Home::Shared(file) => unsafe { &*file.mapping.as_ptr().cast() },
        }
    }

    pub(super) fn value(&self) -> u64 {
        let is_signalled =
            matches!(&*self.0, Home::SyncFile(_, file) if is_readable_within(file, &Timespec::default()));
        self.counters().value.load(Ordering::Acquire).max(is_signalled.into())
    }

    pub(super) fn awaited(&self) -> &AtomicU64 {
        &self.counters().awaited
    }

    pub(crate) fn at(&self, value: u64) -> Point {
        Point { timeline: self.clone(), value }
    }

    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// Whether something other than this device may move it on.
    pub(crate) fn is_shared(&self) -> bool {
        !matches!(*self.0, Home::Private(_))
    }

    /// How many objects, points and copies of this process refer to the timeline.
    pub(crate) fn holders(&self) -> usize {
        Arc::strong_count(&self.0)
    }

    /// What to give [`Self::sleep_since`], read before looking at the value.
    pub(crate) fn changes(&self) -> u32 {
        self.counters().changes.load(Ordering::Acquire)
    }

    /// Sleeps until any process wakes the sleepers of a shared timeline, or for a [`NAP`].
    pub(crate) fn sleep_since(&self, changes: u32) {
        // However the sleep ends, the caller looks again.
        match &*self.0 {
            Home::SyncFile(_, file) => _ = is_readable_within(file, &NAP),
            _ => _ = futex::wait(&self.counters().changes, futex::Flags::empty(), changes, Some(&NAP)),
        }
    }

    pub(crate) fn wake_sleepers(&self) {
        let changes = &self.counters().changes;
        changes.fetch_add(1, Ordering::Release);
        // This fails only for an address that is not mapped.
        _ = futex::wake(changes, futex::Flags::empty(), i32::MAX as u32);
    }
}

/// A value on a timeline, to wait for or to signal.
#[derive(Clone)]
pub struct Point {
    pub(crate) timeline: Timeline,
    pub(crate) value: u64,
}

impl Point {
    pub fn is_reached(&self) -> bool {
        self.timeline.value() >= self.value
    }

    /// Whether reaching this point also reaches `other`.
    pub(crate) fn implies(&self, other: &Point) -> bool {
        self.timeline.is(&other.timeline) && self.value >= other.value
    }

    pub(crate) fn reach(&self) {
        self.timeline.counters().value.fetch_max(self.value, Ordering::AcqRel);
        if self.timeline.is_shared() {
            self.timeline.wake_sleepers();
        }
    }
}
