//! A file for each entry. Entries appear by a rename, so processes need no lock and a kill leaves none half written.

use std::fs::{self, DirBuilder, File};
use std::io::{self, Read, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::PathBuf;

use super::Key;

/// Each is trimmed by itself, so that a write never has to look at the whole cache.
const BUCKETS: u8 = 64;
const BUCKET_SIZE: u64 = 4 << 20;
/// What a file takes on disk at least.
const BLOCK_SIZE: u64 = 4096;

pub struct DiskCache {
    directory: PathBuf,
}

impl DiskCache {
    /// Nothing is created until the first write.
    pub fn new(directory: PathBuf) -> Self {
        Self { directory }
    }

    fn path(&self, key: Key) -> (PathBuf, String) {
        (self.directory.join(format!("{:02x}", key.0[0] % BUCKETS)), blake3::Hash::from(key.0).to_string())
    }

    #[expect(unsafe_code)]
    pub(crate) fn get(&self, key: Key) -> Option<Vec<u8>> {
        let (bucket, name) = self.path(key);
        let mut file = File::open(bucket.join(name)).ok()?;
        let metadata = file.metadata().ok()?;
        // An entry may be machine code, so nobody else may have written it.
        // SAFETY: the call has no preconditions.
        let is_ours = metadata.uid() == unsafe { libc::geteuid() } && metadata.mode() & 0o022 == 0;
        let mut sealed = vec![0; (is_ours && metadata.len() <= BUCKET_SIZE).then_some(metadata.len() as usize)?];
        file.read_exact(&mut sealed).ok()?;
        sealed.truncate(key.unseal(&sealed)?.len());
        Some(sealed)
    }

    pub(crate) fn put(&self, key: Key, bytes: &[u8]) {
        if let Err(error) = self.write(key, &key.seal(bytes)) {
            log::debug!("cannot write to the cache in {:?}: {error}", self.directory);
        }
    }

    fn write(&self, key: Key, sealed: &[u8]) -> io::Result<()> {
        let room = BUCKET_SIZE
            .checked_sub((sealed.len() as u64).next_multiple_of(BLOCK_SIZE))
            .ok_or(io::ErrorKind::FileTooLarge)?;
        let (bucket, name) = self.path(key);
        DirBuilder::new().recursive(true).mode(0o700).create(&bucket)?;

        // The files that were used last stay. Those that a killed process left behind age like the others.
        let describe = |entry: io::Result<fs::DirEntry>| {
            let (path, metadata) = entry.and_then(|entry| Ok((entry.path(), entry.metadata()?))).ok()?;
            Some((
                metadata.accessed().ok().max(metadata.modified().ok()),
                metadata.len().next_multiple_of(BLOCK_SIZE),
                path,
            ))
        };
        let mut files: Vec<_> = fs::read_dir(&bucket)?.filter_map(describe).collect();
        files.sort_unstable();
        let mut kept = 0;
        for (_, size, path) in files.into_iter().rev() {
            kept += size;
            if kept > room {
                // Another process may have removed it first.
                _ = fs::remove_file(path);
            }
        }

        let mut file = tempfile::NamedTempFile::new_in(&bucket)?;
        file.write_all(sealed)?;
        file.persist(bucket.join(name))?;
        Ok(())
    }
}
