//! Keeps what was translated and compiled, under a hash of all that it was made from.
//!
//! Entries are disposable: one that is missing, stale or damaged only has to be made again.

mod disk;

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

pub use disk::DiskCache;
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::spirv;

const BUILD_ID: &str = env!("SCORIA_BUILD_ID");

/// A hash of something and of this build.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Key([u8; blake3::OUT_LEN]);

impl Key {
    pub fn of(kind: &str, source: &impl Serialize) -> Self {
        Self(blake3::hash(&encode(&(BUILD_ID, kind, source))).into())
    }

    /// The same for a source that is only [`Hash`], which feeds a hasher all that tells it from others.
    pub fn of_hashable<T: Hash>(source: &T) -> Self {
        struct Bytes(Vec<u8>);
        impl Hasher for Bytes {
            fn write(&mut self, bytes: &[u8]) {
                self.0.extend_from_slice(bytes);
            }

            fn finish(&self) -> u64 {
                unreachable!("only the bytes are wanted")
            }
        }
        let mut bytes = Bytes(Vec::new());
        source.hash(&mut bytes);
        Self::of(std::any::type_name::<T>(), &bytes.0)
    }

    pub(crate) fn of_spirv(words: &[u32], options: &spirv::Options) -> Self {
        Self::of("spirv", &(blake3::hash(bytemuck::cast_slice(words)).as_bytes(), options))
    }

    pub fn bytes(self) -> [u8; blake3::OUT_LEN] {
        self.0
    }

    /// Appends a checksum, which also ties the bytes to this key.
    fn seal(self, bytes: &[u8]) -> Vec<u8> {
        [bytes, blake3::keyed_hash(&self.0, bytes).as_bytes()].concat()
    }

    fn unseal(self, sealed: &[u8]) -> Option<&[u8]> {
        let (bytes, checksum) = sealed.split_last_chunk()?;
        (blake3::keyed_hash(&self.0, bytes) == *checksum).then_some(bytes)
    }
}

pub fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("every length is known")
}

/// Bytes for someone else to keep.
pub fn save(kind: &str, value: &impl Serialize) -> Vec<u8> {
    Key::of(kind, &()).seal(&encode(value))
}

/// Gives nothing unless the bytes came whole from [`save`] in this build, as this kind.
pub fn restore<T: DeserializeOwned>(kind: &str, saved: &[u8]) -> Option<T> {
    postcard::from_bytes(Key::of(kind, &()).unseal(saved)?).ok()
}

/// A cache that its owner saves and restores.
#[derive(Default)]
pub struct MemoryCache {
    entries: Mutex<BTreeMap<Key, Arc<[u8]>>>,
}

impl MemoryCache {
    /// Bytes that did not come whole from [`Self::save`] in this build give an empty cache.
    pub fn restore(saved: &[u8]) -> Self {
        Self { entries: Mutex::new(restore("saved", saved).unwrap_or_default()) }
    }

    pub fn save(&self) -> Vec<u8> {
        save("saved", &*self.entries.lock())
    }

    pub fn merge(&self, other: &Self) {
        let entries = other.entries.lock().clone();
        self.entries.lock().extend(entries);
    }

    /// Whether it holds this shader's translation.
    pub fn has_spirv(&self, words: &[u32], options: &spirv::Options) -> bool {
        self.get(Key::of_spirv(words, options)).is_some()
    }

    pub(crate) fn get(&self, key: Key) -> Option<Arc<[u8]>> {
        self.entries.lock().get(&key).cloned()
    }

    pub(crate) fn put(&self, key: Key, bytes: Arc<[u8]>) {
        self.entries.lock().insert(key, bytes);
    }
}
