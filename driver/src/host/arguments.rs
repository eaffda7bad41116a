//! Resources for shaders, bound through one layout that is large enough for any of them.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use ash::vk;

use crate::tgsi::MAX_RESOURCES;
use crate::{
    Binding, Bindings, Buffer, Descriptor, DescriptorSet, Device, Error, ImageView, LayoutBinding, MAX_BOUND_SETS,
    PipelineLayout, Result, Sampler, SetLayout,
};

/// Bindings in each set of [`layout`].
pub const MAX_BINDINGS: u32 = 64;

/// Every set has [`MAX_BINDINGS`] bindings of [`MAX_RESOURCES`] elements, and each element takes any resource.
pub fn layout() -> Arc<PipelineLayout> {
    static LAYOUT: LazyLock<Arc<PipelineLayout>> = LazyLock::new(|| {
        let descriptor_type = vk::DescriptorType::MUTABLE_EXT;
        let array = |binding| LayoutBinding {
            binding,
            descriptor_type,
            count: MAX_RESOURCES,
            has_variable_count: false,
            immutable_samplers: vec![],
        };
        let set = SetLayout::new((0..MAX_BINDINGS).map(array).collect());
        set.and_then(|set| PipelineLayout::new(vec![set; MAX_BOUND_SETS])).expect("the layout is within the limits")
    });
    LAYOUT.clone()
}

/// What shaders with [`layout`] read and write. It keeps those objects alive, and what is not given reads as zero.
pub struct Arguments {
    device: Arc<Device>,
    sets: [Option<Arc<DescriptorSet>>; MAX_BOUND_SETS],
    held: BTreeMap<(Binding, u32), Held>,
    bindings: Bindings,
}

/// A buffer, or a view and a sampler.
#[derive(Default)]
struct Held {
    buffer: Option<Arc<Buffer>>,
    view: Option<Arc<ImageView>>,
    sampler: Option<Arc<Sampler>>,
}

impl Arguments {
    pub fn new(device: &Arc<Device>) -> Self {
        Self { device: device.clone(), sets: Default::default(), held: BTreeMap::new(), bindings: Bindings::default() }
    }

    pub fn set_buffer(&mut self, binding: Binding, element: u32, buffer: Arc<Buffer>) -> Result<()> {
        self.change(binding, element, |held| held.buffer = Some(buffer))
    }

    /// A sampler in the same place stays, and the two make a combined image sampler.
    pub fn set_view(&mut self, binding: Binding, element: u32, view: Arc<ImageView>) -> Result<()> {
        self.change(binding, element, |held| held.view = Some(view))
    }

    pub fn set_sampler(&mut self, binding: Binding, element: u32, sampler: Arc<Sampler>) -> Result<()> {
        self.change(binding, element, |held| held.sampler = Some(sampler))
    }

    pub fn push_constants(&mut self, offset: u32, bytes: &[u8]) {
        self.bindings.push_constants(offset, bytes);
    }

    pub fn bindings(&self) -> &Bindings {
        &self.bindings
    }

    fn change(&mut self, at: Binding, element: u32, change: impl FnOnce(&mut Held)) -> Result<()> {
        let Binding { set: number, binding } = at;
        if number as usize >= MAX_BOUND_SETS || binding >= MAX_BINDINGS || element >= MAX_RESOURCES {
            return Err(Error::Invalid(format!(
                "set {number}, binding {binding}, element {element} is beyond the {MAX_BOUND_SETS} sets of \
                 {MAX_BINDINGS} bindings of {MAX_RESOURCES} elements"
            )));
        }
        let set = match &mut self.sets[number as usize] {
            Some(set) => set,
            empty => {
                let set = DescriptorSet::new(&self.device, layout().set(number))?;
                self.bindings.bind_set(number, set.clone(), &[]);
                empty.insert(set)
            }
        };
        let held = self.held.entry((at, element)).or_default();
        held.buffer = None;
        change(held);
        let descriptor = match &held.buffer {
            Some(buffer) => Descriptor::buffer(buffer, 0, vk::WHOLE_SIZE),
            None => Descriptor::image(held.view.as_deref(), held.sampler.as_deref()),
        };
        set.write(binding, element, [descriptor]);
        Ok(())
    }
}
