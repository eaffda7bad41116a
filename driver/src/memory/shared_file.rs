//! Files in memory, through which processes share device memory, fences and semaphores.

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};

use memmap2::MmapRaw;
use rustix::fs::{MemfdFlags, SealFlags};

use crate::{Error, Result};

/// A file and a mapping of all of it. Nobody can shrink the file, so touching the mapping never faults.
pub(crate) struct SharedFile {
    file: File,
    pub mapping: MmapRaw,
}

impl SharedFile {
    /// A file of zeros.
    pub fn create(name: &str, size: u64) -> Result<Self> {
        let create = || {
            let file = File::from(rustix::fs::memfd_create(name, MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING)?);
            file.set_len(size)?;
            rustix::fs::fcntl_add_seals(&file, SealFlags::SHRINK | SealFlags::SEAL)?;
            Self::map(file)
        };
        create().map_err(Error::Sharing)
    }

    /// Maps a file that [`Self::create`] made, in this process or another.
    pub fn open(descriptor: BorrowedFd) -> Result<Self> {
        if !rustix::fs::fcntl_get_seals(descriptor).is_ok_and(|seals| seals.contains(SealFlags::SHRINK)) {
            return Err(Error::Import("the file descriptor was not exported by Scoria".into()));
        }
        let file = descriptor.try_clone_to_owned().map_err(Error::Sharing)?;
        Self::map(file.into()).map_err(|cause| Error::Import(cause.to_string()))
    }

    fn map(file: File) -> io::Result<Self> {
        Ok(Self { mapping: MmapRaw::map_raw(&file)?, file })
    }

    pub fn export(&self) -> Result<OwnedFd> {
        self.file.as_fd().try_clone_to_owned().map_err(Error::Sharing)
    }
}
