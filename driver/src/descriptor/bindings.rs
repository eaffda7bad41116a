//! What is bound for a draw or a dispatch.

use std::sync::Arc;

use smallvec::SmallVec;

use super::set::{DESCRIPTOR_SIZE, Role};
use super::table::NULL_ENTRY;
use super::{DescriptorSet, Handle, MAX_BOUND_SETS, MAX_PUSH_CONSTANTS_SIZE, SetLayout, zeros_address};
use crate::{BufferRange, Device, sampling};

/// All that generated code knows of the device. Nothing is compiled in, so the code suits any process.
#[derive(Clone)]
#[repr(C)]
pub(super) struct Block {
    pub push_constants: [u8; MAX_PUSH_CONSTANTS_SIZE],
    pub sets: [SetRecord; MAX_BOUND_SETS],
    pub table: u64,
    /// Zero while no set is bound.
    pub device: u64,
    pub shared_routine: u64,
}

/// A set's record owes nothing to the other sets, so a shader needs the layouts of only those that it uses.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct SetRecord {
    pub descriptors: u64,
    pub dynamic_offsets: u64,
    /// The index of the readable descriptor that follows the set's own. It is null, except in a descriptor buffer.
    pub end: u32,
    pub last_dynamic_offset: u32,
}

/// Keeps alive what a [`SetRecord`] points to.
#[derive(Clone)]
pub(super) enum BoundSet {
    Set(Arc<DescriptorSet>),
    Buffer(BufferRange),
}

impl BoundSet {
    pub fn handle(&self, index: u32, role: Role) -> Handle {
        match self {
            Self::Set(set) => set.handle(index, role),
            Self::Buffer(range) => range.read((index * DESCRIPTOR_SIZE + role.offset()).into()).unwrap_or(0),
        }
    }
}

#[derive(Clone)]
pub struct Bindings {
    block: Block,
    /// Shared by the copies that differ only in constants and offsets, which is most of them.
    pub(super) sets: Arc<[Option<BoundSet>; MAX_BOUND_SETS]>,
    /// Keeps alive the dynamic offsets of each set that has any, after its number.
    offsets: SmallVec<[(u32, Arc<[u32]>); 2]>,
}

impl SetRecord {
    fn new(descriptors: u64, end: u32, dynamic_offsets: Option<&[u32]>) -> Self {
        Self {
            descriptors,
            dynamic_offsets: dynamic_offsets.map_or_else(zeros_address, |offsets| offsets.as_ptr() as u64),
            end,
            last_dynamic_offset: dynamic_offsets.map_or(0, |offsets| offsets.len() as u32 - 1),
        }
    }
}

impl Default for Bindings {
    fn default() -> Self {
        let block = Block {
            push_constants: [0; _],
            sets: [SetRecord::new(zeros_address(), 0, None); _],
            // With no sets there is only the null handle.
            table: NULL_ENTRY.as_ptr() as u64,
            device: 0,
            shared_routine: sampling::shared_routine as *const () as u64,
        };
        Self { block, sets: Default::default(), offsets: SmallVec::new() }
    }
}

impl Bindings {
    pub fn bind_set(&mut self, number: u32, set: Arc<DescriptorSet>, dynamic_offsets: &[u32]) {
        let offsets: Option<Arc<[u32]>> = (!dynamic_offsets.is_empty()).then(|| dynamic_offsets.into());
        let record = SetRecord::new(set.address(), set.end(), offsets.as_deref());
        self.use_device(&set.device);
        self.offsets.retain(|(other, _)| *other != number);
        self.offsets.extend(offsets.map(|offsets| (number, offsets)));
        self.bind(number, record, BoundSet::Set(set));
    }

    /// Takes a set's descriptors from the start of `range`, whose bytes may be anything.
    pub fn bind_buffer(&mut self, device: &Arc<Device>, number: u32, layout: &SetLayout, range: BufferRange) {
        let range = range.range(0, layout.size());
        let record = SetRecord::new(range.address(), range.size() as u32 / DESCRIPTOR_SIZE, None);
        self.use_device(device);
        self.bind(number, record, BoundSet::Buffer(range));
    }

    fn use_device(&mut self, device: &Arc<Device>) {
        self.block.table = device.resources.address();
        self.block.device = Arc::as_ptr(device) as u64;
    }

    fn bind(&mut self, number: u32, record: SetRecord, set: BoundSet) {
        let Some(bound) = self.sets.get(number as usize) else { return };
        if !matches!((bound, &set), (Some(BoundSet::Set(old)), BoundSet::Set(new)) if Arc::ptr_eq(old, new)) {
            Arc::make_mut(&mut self.sets)[number as usize] = Some(set);
        }
        self.block.sets[number as usize] = record;
    }

    /// Two bindings that exist at once have the same sets if these are equal.
    pub(crate) fn sets_identity(&self) -> usize {
        Arc::as_ptr(&self.sets).addr()
    }

    /// Takes as many bytes as fit.
    pub fn push_constants(&mut self, offset: u32, bytes: &[u8]) {
        let stored = self.block.push_constants.get_mut(offset as usize..).unwrap_or_default();
        let length = stored.len().min(bytes.len());
        stored[..length].copy_from_slice(&bytes[..length]);
    }

    /// The address that [`super::Resources`] reads from. It is valid until these bindings move or change.
    pub fn address(&self) -> u64 {
        &raw const self.block as u64
    }
}
