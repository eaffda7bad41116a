//! The road from a shader or a built function to a kernel, through the caches and the two tiers.

mod backend;
mod background;
mod debug;
#[expect(unsafe_code, reason = "it calls kernels")]
mod kernel;
mod listing;

use std::sync::mpsc::Sender;
use std::sync::{Arc, Weak};
use std::time::Instant;

pub use debug::DebugFlags;
pub use kernel::Kernel;
pub use listing::Form;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use serde::Serialize;
use serde::de::DeserializeOwned;

use self::backend::{Backend, Source};
use self::background::Background;
use self::kernel::{Forms, Interpreted, Native};
use crate::cache::{DiskCache, Key, MemoryCache};
use crate::error::Result;
use crate::interpret::Program;
use crate::ir::Function;
use crate::probe::Checks;
use crate::{Cpu, Shader, loader, spirv, tgsi, trace};

/// Cores for each thread that compiles in the background.
const CORES_PER_THREAD: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tier {
    /// Interpret at first, and compile what proves hot in the background.
    Auto,
    /// Compile before the first run, and interpret only if executable memory is denied.
    Jit,
    Interpret,
}

/// A cheap handle: its clones share their threads and their kernels.
#[derive(Clone)]
pub struct Compiler {
    backend: Backend,
    tier: Tier,
    compiles: Arc<Background>,
    writes: Arc<Background>,
    /// The kernels that are in use, so that equal ones are made once.
    kernels: Arc<Mutex<FxHashMap<Key, Weak<Forms>>>>,
    observer: Option<Sender<(String, Function)>>,
}

impl Compiler {
    /// A compiler in [`Tier::Jit`], with no cache.
    pub fn new(cpu: Cpu, debug: DebugFlags) -> Self {
        if debug.contains(DebugFlags::TRACE) {
            trace::start();
        }
        let (compiles, writes) = (Arc::new(Background::new(1)), Arc::new(Background::new(1)));
        Self {
            backend: Backend { cpu, debug, disk: None, memory: None },
            tier: Tier::Jit,
            compiles,
            writes,
            kernels: Arc::default(),
            observer: None,
        }
    }

    pub fn with_tier(self, tier: Tier) -> Self {
        Self { tier, ..self }
    }

    /// Sizes the background threads for a process that uses so many cores.
    pub fn with_cores(self, cores: usize) -> Self {
        Self { compiles: Arc::new(Background::new(cores.div_ceil(CORES_PER_THREAD))), ..self }
    }

    pub fn with_disk_cache(mut self, disk: Option<DiskCache>) -> Self {
        self.backend.disk = disk.map(Arc::new);
        self
    }

    /// What this handle translates and compiles is also looked for in `memory`, and added to it.
    pub fn with_memory_cache(mut self, memory: Option<Arc<MemoryCache>>) -> Self {
        self.backend.memory = memory;
        self
    }

    /// `observer` is sent the name and the function of each kernel that this handle is asked for.
    pub fn with_observer(self, observer: Sender<(String, Function)>) -> Self {
        Self { observer: Some(observer), ..self }
    }

    pub fn translate_spirv(&self, words: &[u32], options: &spirv::Options) -> Result<Shader> {
        self.translated(Key::of_spirv(words, options), |checks| {
            let (start, _span) = (Instant::now(), trace::span("translate", words.len() as u64));
            let shader = spirv::translate_with(words, options, checks)?;
            log::debug!("translated {} words of SPIR-V in {:.1?}", words.len(), start.elapsed());
            Ok(shader)
        })
    }

    pub fn translate_tgsi(&self, text: &str, options: &tgsi::Options) -> Result<Shader> {
        self.translated(Key::of("tgsi", &(text, options)), |checks| tgsi::translate_with(text, options, checks))
    }

    fn translated(&self, key: Key, translate: impl FnOnce(Checks) -> Result<Shader>) -> Result<Shader> {
        if self.backend.debug.contains(DebugFlags::CHECK) {
            self.cached(Key::of("checked", &key), || translate(Checks::On))
        } else {
            self.cached(key, || translate(Checks::Off))
        }
    }

    /// `name` labels the kernel in dumps and profiles.
    pub fn compile(&self, name: &str, function: Function) -> Result<Kernel> {
        self.compile_keyed(name, Key::of(name, &function), || function)
    }

    /// Builds the function only if no cache knows `key`, which must stand for all that the function depends on.
    pub fn compile_keyed(&self, name: &str, key: Key, build: impl FnOnce() -> Function) -> Result<Kernel> {
        if let Some(observer) = &self.observer {
            let function = build();
            _ = observer.send((name.to_owned(), function.clone()));
            return self.make_kernel(name, key, || function);
        }
        if let Some(forms) = self.kernels.lock().get(&key).and_then(Weak::upgrade) {
            return Ok(Kernel(forms));
        }
        let kernel = self.make_kernel(name, key, build)?;
        let mut kernels = self.kernels.lock();
        if kernels.len() == kernels.capacity() {
            kernels.retain(|_, forms| forms.strong_count() > 0);
        }
        kernels.insert(key, Arc::downgrade(&kernel.0));
        Ok(kernel)
    }

    fn make_kernel(&self, name: &str, key: Key, build: impl FnOnce() -> Function) -> Result<Kernel> {
        // A profile has to tell kernels of one kind apart.
        let numbered = format!("{name}_{:02x}{:02x}", key.bytes()[0], key.bytes()[1]);
        let name = if self.backend.debug.contains(DebugFlags::PERF) { &numbered } else { name };
        let (backend, object_key) = (&self.backend, Key::of(self.backend.cpu.name(), &key));
        let saved = (self.tier != Tier::Interpret).then(|| backend.get::<(u32, Vec<u8>)>(object_key)).flatten();
        if let Some((scratch_size, object)) = saved
            && let Ok(code) = backend.load(name, &object)
        {
            return Ok(Kernel::new(Some(code), None, scratch_size));
        }
        let source =
            Source { name: name.into(), function: self.cached(key, || backend.widen(name, &build()))?, object_key };
        let scratch_size = source.function.scratch_size;
        if self.tier == Tier::Jit {
            match backend.load(name, &backend.compile(&source)?) {
                Ok(code) => return Ok(Kernel::new(Some(code), None, scratch_size)),
                Err(error) => log::warn!("interpreting {name}: {error}"),
            }
        }
        let program = Program::new(&source.function, backend.cpu);
        let pending = Mutex::new((self.tier == Tier::Auto).then(|| (self.clone(), source)));
        Ok(Kernel::new(None, Some(Interpreted { program, steps_taken: 0.into(), pending }), scratch_size))
    }

    fn compile_in_background(&self, source: Source, native: Weak<Native>) {
        let backend = self.backend.clone();
        self.compiles.post(move || {
            if native.strong_count() > 0 && loader::is_allowed() {
                match backend.compile(&source).and_then(|object| backend.load(&source.name, &object)) {
                    Ok(code) => _ = native.upgrade().map(|native| native.set(code)),
                    Err(error) => log::warn!("interpreting {}: {error}", source.name),
                }
            }
        });
    }

    fn cached<T: Serialize + DeserializeOwned + 'static>(
        &self,
        key: Key,
        make: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        if let Some(saved) = self.backend.get(key) {
            return Ok(saved);
        }
        let made = make()?;
        if let Some(write) = self.backend.put(key, &made) {
            self.writes.post(write);
        }
        Ok(made)
    }
}
