//! Set and pipeline layouts. Every descriptor has one size, and a set holds them in the order of their bindings.

use std::sync::Arc;

use ash::vk;
use scoria_translate::Binding;

use super::set::DESCRIPTOR_SIZE;
use super::{MAX_BOUND_SETS, MAX_SET_DESCRIPTORS};
use crate::{Error, Result, Sampler};

#[derive(Clone)]
pub struct LayoutBinding {
    pub binding: u32,
    pub descriptor_type: vk::DescriptorType,
    /// Bytes, for an inline uniform block.
    pub count: u32,
    /// Each set chooses its own count, up to that one. Only the last binding can.
    pub has_variable_count: bool,
    /// Empty, or one for each descriptor.
    pub immutable_samplers: Vec<Arc<Sampler>>,
}

impl LayoutBinding {
    pub fn is_inline(&self) -> bool {
        self.descriptor_type == vk::DescriptorType::INLINE_UNIFORM_BLOCK
    }

    /// How many descriptors' room `count` elements take.
    pub fn room(&self, count: u32) -> u32 {
        if self.is_inline() { count.div_ceil(DESCRIPTOR_SIZE) } else { count }
    }

    fn is_dynamic(&self) -> bool {
        use vk::DescriptorType as Type;
        matches!(self.descriptor_type, Type::UNIFORM_BUFFER_DYNAMIC | Type::STORAGE_BUFFER_DYNAMIC)
    }
}

pub(super) struct PlacedBinding {
    pub declared: LayoutBinding,
    /// The index in the set of its first descriptor.
    pub first: u32,
    /// The index among the set's dynamic offsets of its first.
    first_dynamic: u32,
}

#[derive(Default)]
pub struct SetLayout {
    pub(super) bindings: Vec<PlacedBinding>,
    descriptor_count: u32,
    dynamic_count: u32,
}

impl SetLayout {
    pub fn new(mut bindings: Vec<LayoutBinding>) -> Result<Arc<Self>> {
        if bindings.iter().map(|binding| u64::from(binding.room(binding.count))).sum::<u64>()
            > MAX_SET_DESCRIPTORS.into()
        {
            return Err(Error::Unsupported(format!("a set of more than {MAX_SET_DESCRIPTORS} descriptors")));
        }
        bindings.sort_by_key(|binding| binding.binding);
        let mut layout = Self::default();
        for declared in bindings {
            let (first, first_dynamic) = (layout.descriptor_count, layout.dynamic_count);
            layout.descriptor_count += declared.room(declared.count);
            layout.dynamic_count += if declared.is_dynamic() { declared.count } else { 0 };
            layout.bindings.push(PlacedBinding { declared, first, first_dynamic });
        }
        Ok(Arc::new(layout))
    }

    pub fn bindings(&self) -> impl Iterator<Item = &LayoutBinding> {
        self.bindings.iter().map(|placed| &placed.declared)
    }

    /// The bytes that a set takes in a descriptor buffer.
    pub fn size(&self) -> u64 {
        (self.descriptor_count * DESCRIPTOR_SIZE).into()
    }

    /// Where a binding starts in those bytes.
    pub fn offset_of(&self, binding: u32) -> Option<u64> {
        self.find(binding).map(|placed| (placed.first * DESCRIPTOR_SIZE).into())
    }

    /// The descriptors in a set whose variable binding, if it has one, gets this count.
    pub(super) fn descriptor_count_with(&self, variable_count: u32) -> u32 {
        match self.bindings.last().filter(|last| last.declared.has_variable_count) {
            Some(PlacedBinding { declared, first, .. }) => first + declared.room(variable_count.min(declared.count)),
            None => self.descriptor_count,
        }
    }

    /// The index in the set of each word of the inline uniform blocks, from a byte of a binding on.
    pub(super) fn inline_words(&self, binding: u32, offset: u32) -> impl Iterator<Item = usize> {
        let blocks = self.bindings.iter().skip_while(move |placed| placed.declared.binding < binding);
        let words = |placed: &PlacedBinding| {
            ((placed.first * DESCRIPTOR_SIZE / 4) as usize..).take(placed.declared.count as usize / 4)
        };
        blocks.filter(|placed| placed.declared.is_inline()).flat_map(words).skip(offset as usize / 4)
    }

    /// How many dynamic offsets a set of this layout takes when it is bound.
    pub fn dynamic_count(&self) -> u32 {
        self.dynamic_count
    }

    pub(super) fn find(&self, binding: u32) -> Option<&PlacedBinding> {
        let position = self.bindings.binary_search_by_key(&binding, |placed| placed.declared.binding).ok()?;
        Some(&self.bindings[position])
    }

    /// Whether the descriptor at this index of the set has an immutable sampler.
    pub(super) fn is_immutable(&self, index: u32) -> bool {
        let started = &self.bindings[..self.bindings.partition_point(|placed| placed.first <= index)];
        started.last().is_some_and(|placed| !placed.declared.immutable_samplers.is_empty())
    }
}

#[derive(Default)]
pub struct PipelineLayout {
    sets: Vec<Arc<SetLayout>>,
}

/// Where the descriptors of a binding are. A binding that the layout lacks has none.
#[derive(Clone, Copy, Debug, Default, Hash)]
pub(super) struct Location {
    pub set: u32,
    pub first: u32,
    pub count: u32,
    /// The index of its first dynamic offset among those of its set.
    pub first_dynamic: Option<u32>,
    /// The size of an inline uniform block, which has no descriptors.
    pub inline_bytes: Option<u32>,
}

impl PipelineLayout {
    pub fn new(sets: Vec<Arc<SetLayout>>) -> Result<Arc<Self>> {
        if sets.len() > MAX_BOUND_SETS {
            return Err(Error::Unsupported(format!("a pipeline layout of more than {MAX_BOUND_SETS} sets")));
        }
        Ok(Arc::new(Self { sets }))
    }

    /// A set that the layout lacks is empty.
    pub fn set(&self, number: u32) -> Arc<SetLayout> {
        self.sets.get(number as usize).cloned().unwrap_or_default()
    }

    pub(super) fn locate(&self, Binding { set, binding }: Binding) -> Location {
        let placed = self.sets.get(set as usize).and_then(|layout| layout.find(binding));
        placed.map_or_else(Location::default, |placed| Location {
            set,
            first: placed.first,
            count: if placed.declared.is_inline() { 0 } else { placed.declared.count },
            inline_bytes: placed.declared.is_inline().then_some(placed.declared.count),
            first_dynamic: placed.declared.is_dynamic().then_some(placed.first_dynamic),
        })
    }
}
