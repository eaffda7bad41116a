//! What is bound for a draw or a dispatch.

use std::sync::Arc;

use super::table::NULL_ENTRY;
use super::{
    DescriptorSet, MAX_BOUND_SETS, MAX_DYNAMIC_BUFFERS, MAX_PUSH_CONSTANTS_SIZE, PipelineLayout, zeros_address,
};
use crate::sampling;

/// All that generated code knows of the device. Nothing is compiled in, so the code suits any process.
#[derive(Clone)]
#[repr(C)]
pub(super) struct Block {
    pub push_constants: [u8; MAX_PUSH_CONSTANTS_SIZE],
    pub set_addresses: [u64; MAX_BOUND_SETS],
    /// The index of a null descriptor that follows each set's own.
    pub set_ends: [u32; MAX_BOUND_SETS],
    pub dynamic_offsets: [u32; MAX_DYNAMIC_BUFFERS],
    pub table: u64,
    /// Zero while no set is bound.
    pub device: u64,
    pub shared_routine: u64,
}

#[derive(Clone)]
pub struct Bindings {
    block: Block,
    pub(super) sets: [Option<Arc<DescriptorSet>>; MAX_BOUND_SETS],
}

impl Default for Bindings {
    fn default() -> Self {
        let block = Block {
            push_constants: [0; _],
            set_addresses: [zeros_address(); _],
            set_ends: [0; _],
            dynamic_offsets: [0; _],
            // With no sets there is only the null handle.
            table: NULL_ENTRY.as_ptr() as u64,
            device: 0,
            shared_routine: sampling::shared_routine as *const () as u64,
        };
        Self { block, sets: Default::default() }
    }
}

impl Bindings {
    /// Binds sets from number `first` on. `dynamic_offsets` has those of each set in turn.
    pub fn bind_sets(
        &mut self,
        layout: &PipelineLayout,
        first: u32,
        sets: impl IntoIterator<Item = Arc<DescriptorSet>>,
        dynamic_offsets: &[u32],
    ) {
        for (number, set) in (first as usize..MAX_BOUND_SETS).zip(sets) {
            self.block.set_addresses[number] = set.address();
            self.block.set_ends[number] = set.end();
            self.block.table = set.device.resources.address();
            self.block.device = Arc::as_ptr(&set.device) as u64;
            self.sets[number] = Some(set);
        }
        overwrite(&mut self.block.dynamic_offsets, layout.first_dynamic(first as usize), dynamic_offsets);
    }

    pub fn push_constants(&mut self, offset: u32, bytes: &[u8]) {
        overwrite(&mut self.block.push_constants, offset, bytes);
    }

    /// The address that [`super::Resources`] reads from. It is valid until these bindings move or change.
    pub fn address(&self) -> u64 {
        &raw const self.block as u64
    }
}

/// Copies as many values as fit.
fn overwrite<T: Copy>(target: &mut [T], start: u32, values: &[T]) {
    target.iter_mut().skip(start as usize).zip(values).for_each(|(stored, value)| *stored = *value);
}
