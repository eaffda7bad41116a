//! Each step from a function to loaded code, and the caches beside them.

use std::fs::OpenOptions;
use std::io::Write;
use std::sync::Arc;
use std::time::Instant;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::DebugFlags;
use crate::cache::{DiskCache, Key, MemoryCache, encode};
use crate::ir::Function;
use crate::llvm::{self, Output};
use crate::loader::{self, Code};
use crate::widen::Shaped;
use crate::{Cpu, Result, trace};

/// The part of a compiler that a job in the background takes along.
#[derive(Clone)]
pub struct Backend {
    pub cpu: Cpu,
    pub debug: DebugFlags,
    pub disk: Option<Arc<DiskCache>>,
    pub memory: Option<Arc<MemoryCache>>,
}

/// A widened function on its way to LLVM.
pub struct Source {
    pub name: String,
    pub function: Function,
    pub object_key: Key,
}

impl Backend {
    pub fn get<T: DeserializeOwned>(&self, key: Key) -> Option<T> {
        if self.debug.intersects(DebugFlags::IR | DebugFlags::WIDE | DebugFlags::LLVM | DebugFlags::ASM) {
            return None;
        }
        let bytes = self.memory.as_ref().and_then(|memory| memory.get(key)).or_else(|| {
            let bytes: Arc<[u8]> = self.disk.as_ref()?.get(key)?.into();
            self.memory.iter().for_each(|memory| memory.put(key, bytes.clone()));
            Some(bytes)
        });
        postcard::from_bytes(&bytes?).ok()
    }

    /// Gives the write to disk, for the caller to run where it suits.
    pub fn put<T: Serialize>(&self, key: Key, value: &T) -> Option<impl FnOnce() + Send + use<T>> {
        let bytes: Arc<[u8]> = (self.memory.is_some() || self.disk.is_some()).then(|| encode(value))?.into();
        self.memory.iter().for_each(|memory| memory.put(key, bytes.clone()));
        self.disk.clone().map(|disk| move || disk.put(key, &bytes))
    }

    pub fn widen(&self, name: &str, function: &Function) -> Result<Function> {
        let (start, _span) = (Instant::now(), trace::span("widen", function.insts.len() as u64));
        let shaped = Shaped::new(function)?;
        if self.debug.contains(DebugFlags::IR) {
            eprintln!("{name}:\n{shaped}");
        }
        let wide = shaped.widen()?;
        if self.debug.contains(DebugFlags::WIDE) {
            eprintln!("{name}, widened:\n{}", wide.annotated(|value| wide[value].wide.then(|| "vector".into())));
        }
        log::debug!("widened {name} to {} instructions in {:.1?}", wide.insts.len(), start.elapsed());
        Ok(wide)
    }

    pub fn compile(&self, source: &Source) -> Result<Vec<u8>> {
        let (start, _span) = (Instant::now(), trace::span("compile", source.function.insts.len() as u64));
        let generate = |output| llvm::generate(&source.name, &source.function, self.cpu, output);
        for (flag, output) in [(DebugFlags::LLVM, Output::Ir), (DebugFlags::ASM, Output::Assembly)] {
            if self.debug.contains(flag) {
                eprintln!("{}", String::from_utf8_lossy(&generate(output)?));
            }
        }
        let object = generate(Output::Object)?;
        log::debug!("compiled {} to {} bytes in {:.1?}", source.name, object.len(), start.elapsed());
        self.put(source.object_key, &(source.function.scratch_size, &object)).into_iter().for_each(|write| write());
        Ok(object)
    }

    pub fn load(&self, name: &str, object: &[u8]) -> Result<Code> {
        let code = loader::load(object)?;
        if self.debug.contains(DebugFlags::PERF) {
            let map =
                OpenOptions::new().create(true).append(true).open(format!("/tmp/perf-{}.map", std::process::id()));
            let line = format!("{:x} {:x} {name}\n", code.entry().addr(), code.size());
            if let Err(error) = map.and_then(|mut map| map.write_all(line.as_bytes())) {
                log::error!("cannot write the perf map: {error}");
            }
        }
        Ok(code)
    }
}
