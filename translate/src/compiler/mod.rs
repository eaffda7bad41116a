//! The road from a shader or a built function to a kernel, through the caches and the two tiers.

mod background;
mod kernel;

use std::fs::OpenOptions;
use std::io::Write;
use std::sync::mpsc::Sender;
use std::sync::{Arc, Weak};
use std::time::Instant;

pub use kernel::Kernel;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use serde::Serialize;
use serde::de::DeserializeOwned;

use self::background::Background;
use self::kernel::{Forms, Interpreted, Native};
use crate::cache::{DiskCache, Key, MemoryCache, encode};
use crate::error::{Error, Result};
use crate::interpret::Program;
use crate::ir::Function;
use crate::loader::{self, Code};
use crate::probe::Probes;
use crate::widen::Shaped;
use crate::{Cpu, Shader, llvm, spirv, tgsi, trace};

/// The most scratch memory that one kernel may use.
const MAX_SCRATCH_SIZE: u32 = 256 << 20;
/// Cores for each thread that compiles in the background.
const CORES_PER_THREAD: usize = 4;

bitflags::bitflags! {
    /// Switches for whoever works on the compiler or on a shader.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct DebugFlags: u32 {
        /// Print the scalar IR, with each value's shape.
        const IR = 1 << 0;
        /// Print the widened IR.
        const WIDE = 1 << 1;
        /// Print the LLVM IR.
        const LLVM = 1 << 2;
        /// Print the assembly.
        const ASM = 1 << 3;
        /// Name the code in the map file that `perf` reads.
        const PERF = 1 << 4;
        /// Whoever makes kernels should treat each as hot from its first run, so that tests reach that path.
        const HOT = 1 << 5;
        /// Write a [`trace`].
        const TRACE = 1 << 6;
        /// Add [`Probes::checks`] to SPIR-V shaders.
        const CHECK = 1 << 7;
        /// Add [`Probes::prints`] to SPIR-V shaders.
        const PRINTF = 1 << 8;
    }
}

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

/// The part of a compiler that a job in the background takes along.
#[derive(Clone)]
struct Backend {
    cpu: Cpu,
    debug: DebugFlags,
    disk: Option<Arc<DiskCache>>,
    memory: Option<Arc<MemoryCache>>,
}

/// A widened function on its way to LLVM.
struct Source {
    name: String,
    function: Function,
    object_key: Key,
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
        let debug = self.backend.debug;
        let probes = Probes { checks: debug.contains(DebugFlags::CHECK), prints: debug.contains(DebugFlags::PRINTF) };
        let key = Key::of_spirv(words, options);
        self.cached(if probes.any() { Key::of("probed", &(key, probes)) } else { key }, || {
            let (start, _span) = (Instant::now(), trace::span("translate", words.len() as u64));
            let shader = spirv::translate_with(words, options, probes)?;
            log::debug!("translated {} words of SPIR-V in {:.1?}", words.len(), start.elapsed());
            Ok(shader)
        })
    }

    pub fn translate_tgsi(&self, text: &str, options: &tgsi::Options) -> Result<Shader> {
        self.cached(Key::of("tgsi", &(text, options)), || tgsi::translate(text, options))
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

impl Backend {
    fn get<T: DeserializeOwned>(&self, key: Key) -> Option<T> {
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
    fn put<T: Serialize>(&self, key: Key, value: &T) -> Option<impl FnOnce() + Send + use<T>> {
        let bytes: Arc<[u8]> = (self.memory.is_some() || self.disk.is_some()).then(|| encode(value))?.into();
        self.memory.iter().for_each(|memory| memory.put(key, bytes.clone()));
        self.disk.clone().map(|disk| move || disk.put(key, &bytes))
    }

    fn widen(&self, name: &str, function: &Function) -> Result<Function> {
        let (start, _span) = (Instant::now(), trace::span("widen", function.insts.len() as u64));
        let shaped = Shaped::new(function);
        if self.debug.contains(DebugFlags::IR) {
            eprintln!("{name}:\n{shaped}");
        }
        let wide = shaped.widen();
        if self.debug.contains(DebugFlags::WIDE) {
            eprintln!("{name}, widened:\n{}", wide.annotated(|value| wide[value].wide.then(|| "vector".into())));
        }
        if wide.scratch_size > MAX_SCRATCH_SIZE {
            return Err(Error::TooLarge(format!("its arrays need more than {MAX_SCRATCH_SIZE} bytes")));
        }
        log::debug!("widened {name} to {} instructions in {:.1?}", wide.insts.len(), start.elapsed());
        Ok(wide)
    }

    fn compile(&self, source: &Source) -> Result<Vec<u8>> {
        let (start, _span) = (Instant::now(), trace::span("compile", source.function.insts.len() as u64));
        let object = llvm::compile(&source.name, &source.function, self.cpu, self.debug)?;
        log::debug!("compiled {} to {} bytes in {:.1?}", source.name, object.len(), start.elapsed());
        self.put(source.object_key, &(source.function.scratch_size, &object)).into_iter().for_each(|write| write());
        Ok(object)
    }

    fn load(&self, name: &str, object: &[u8]) -> Result<Code> {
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
