//! The loader of pipeline caches and shader binaries: the checksum, and the decoding behind it.
#![no_main]

use scoria_translate::{MemoryCache, Shader, cache};
use serde::ser::{Serialize, SerializeTuple, Serializer};

/// Encodes as the bytes themselves, so that they get a valid checksum.
struct Verbatim<'a>(&'a [u8]);

impl Serialize for Verbatim<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut tuple = serializer.serialize_tuple(self.0.len())?;
        self.0.iter().try_for_each(|byte| tuple.serialize_element(byte))?;
        tuple.end()
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let sealed = cache::save("saved", &Verbatim(bytes));
    MemoryCache::restore(bytes);
    MemoryCache::restore(&sealed);
    cache::restore::<Shader>("saved", &sealed);
});
