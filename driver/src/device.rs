//! What every part of the driver shares.

use std::hash::Hash;
use std::sync::Arc;

use fearless_simd::Level;
use scoria_translate::{Builder, Compiler, DebugFlags, DiskCache, Kernel, Key};

use crate::pool::Pool;
use crate::shader::Variants;
use crate::{Monitor, ResourceTable, Result, Settings};

/// Lanes in a subgroup, on every CPU, unless a compute shader is translated for another width.
pub const SUBGROUP_SIZE: u32 = 16;
/// That width is a power of two within these.
pub const MIN_SUBGROUP_SIZE: u32 = 4;
pub const MAX_SUBGROUP_SIZE: u32 = 64;

pub struct Device {
    /// The vector instructions for hot code that is written in Rust.
    pub(crate) level: Level,
    pub(crate) compiler: Compiler,
    pub(crate) debug: DebugFlags,
    pub(crate) has_unrestricted_depth: bool,
    pub monitor: Arc<Monitor>,
    pub pool: Pool,
    pub resources: ResourceTable,
    pub(crate) routines: Variants,
}

impl Device {
    pub fn new(settings: &Settings) -> Result<Arc<Self>> {
        log::info!("{} threads, {} code", settings.threads, settings.cpu.name());
        let compiler = Compiler::new(settings.cpu, settings.debug)
            .with_tier(settings.tier)
            .with_cores(settings.threads)
            .with_disk_cache(settings.cache_directory.clone().map(DiskCache::new));
        Ok(Arc::new(Self {
            level: settings.cpu.level(),
            debug: settings.debug,
            has_unrestricted_depth: settings.has_unrestricted_depth,
            monitor: Arc::new(Monitor::new(settings.time_limit)),
            pool: Pool::new(settings.threads),
            resources: ResourceTable::new()?,
            routines: Variants::new(compiler.clone(), SUBGROUP_SIZE, &()),
            compiler,
        }))
    }

    /// One of the driver's own kernels, built on the first call with this key.
    pub(crate) fn routine<K>(&self, key: K, name: &str, build: impl FnOnce(&Builder)) -> Result<Arc<Kernel>>
    where
        K: Hash + Eq + Send + Sync + 'static,
    {
        self.routines.kernel(key, name, |b, _| build(b))
    }
}

/// Differs between builds that generate different code.
pub fn build_id() -> Key {
    Key::of("driver", &env!("SCORIA_BUILD_ID"))
}
