//! Objects that are allocated from a pool, and die with it.

use ash::vk::Handle;
use rustc_hash::FxHashMap;

use super::object::Object;
use super::{In, OutArray, Pooled};
use crate::error::Result;

pub struct Pool<T: Object>(FxHashMap<u64, Pooled<T>>);

impl<T: Object> Pool<T> {
    pub fn new() -> Self {
        Self(FxHashMap::default())
    }

    /// Gives each object a handle, or if one fails, sets every handle to null.
    pub fn allocate(
        &mut self,
        objects: impl ExactSizeIterator<Item = Result<T>>,
        mut out: OutArray<T::Handle>,
    ) -> Result {
        (0..objects.len()).for_each(|index| out.set(index, T::Handle::from_raw(0)));
        let objects: Vec<_> = objects.map(|object| Pooled::new(object?)).collect::<Result<_>>()?;
        for (index, object) in objects.into_iter().enumerate() {
            out.set(index, object.handle());
            self.0.insert(object.handle().as_raw(), object);
        }
        Ok(())
    }

    pub fn free(&mut self, handles: &[In<T::Handle>]) {
        for handle in handles {
            self.0.remove(&handle.as_raw());
        }
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub fn objects(&mut self) -> impl Iterator<Item = &mut T> {
        self.0.values_mut().map(Pooled::object_mut)
    }
}
