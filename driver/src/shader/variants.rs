//! Code that is compiled when first needed, and kept by the state that it was specialised on.

use std::any::Any;
use std::hash::{BuildHasher, Hash};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use rustc_hash::{FxBuildHasher, FxHashMap};
use scoria_translate::{Builder, Compiler, Kernel, Key};

use crate::{FloatMode, Result, build_id};

pub type Compiled<T> = scoria_translate::Result<T>;

/// Threads that want one variant wait for one compile, and threads that want others go on.
struct Entry<K, T> {
    key: K,
    made: OnceLock<Compiled<Arc<T>>>,
}

/// Keys of different types never match, so each kind of kernel brings its own.
pub struct Variants {
    compiler: Compiler,
    width: u32,
    /// Stands for what all the variants have in common.
    origin: Key,
    count: AtomicUsize,
    by_hash: Mutex<FxHashMap<u64, Vec<Arc<dyn Any + Send + Sync>>>>,
}

impl Variants {
    /// A kernel may depend on its own key and on `origin`, and on nothing else.
    pub fn new(compiler: Compiler, width: u32, origin: &impl Hash) -> Self {
        Self {
            compiler,
            width,
            origin: Key::of_hashable(&(build_id(), origin)),
            count: 0.into(),
            by_hash: Mutex::default(),
        }
    }

    pub fn kernel<K>(&self, key: K, name: &str, build: impl FnOnce(&Builder, &K)) -> Result<Arc<Kernel>>
    where
        K: Hash + Eq + Send + Sync + 'static,
    {
        self.get(key, |key| self.compile(key, name, self.width, |b| build(b, key)))
    }

    /// Makes a kernel without keeping it.
    pub fn compile(&self, key: &impl Hash, name: &str, width: u32, build: impl FnOnce(&Builder)) -> Compiled<Kernel> {
        let _mode = FloatMode::enter();
        self.compiler.compile_keyed(name, Key::of_hashable(&(self.origin, name, width, key)), || {
            let b = Builder::new(width);
            build(&b);
            b.finish()
        })
    }

    pub fn count(&self) -> usize {
        self.count.load(Ordering::Relaxed)
    }

    pub fn get<K, T>(&self, key: K, make: impl FnOnce(&K) -> Compiled<T>) -> Result<Arc<T>>
    where
        K: Hash + Eq + Send + Sync + 'static,
        T: Send + Sync + 'static,
    {
        let mut by_hash = self.by_hash.lock();
        let entries = by_hash.entry(FxBuildHasher.hash_one(&key)).or_default();
        let mut of_this_kind = entries.iter().filter_map(|entry| Arc::clone(entry).downcast::<Entry<K, T>>().ok());
        let entry = of_this_kind.find(|entry| entry.key == key).unwrap_or_else(|| {
            let entry = Arc::new(Entry { key, made: OnceLock::new() });
            entries.push(entry.clone());
            self.count.fetch_add(1, Ordering::Relaxed);
            entry
        });
        drop(by_hash);
        Ok(entry.made.get_or_init(|| make(&entry.key).map(Arc::new)).clone()?)
    }
}
