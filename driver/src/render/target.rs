//! The attachments of a pass, the tiles that cover them, and where each lies in a tile's buffer.

use std::sync::Arc;

use ash::vk;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use scoria_translate::Kernel;
use smallvec::SmallVec;

use super::fragment::depth_stencil::depth_scale;
use super::rect::Rect;
use super::tile::{Plane, resolve};
use super::vector::set_bits;
use super::{Attachment, AttachmentSlot, ClearValue, InputIndices, Rendering, Subpass};
use crate::{Device, Error, Format, GraphicsState, MAX_FRAMEBUFFER_SIZE, MAX_SAMPLES, Result};

/// Where an attachment lies in a tile's buffer: a plane for each word of each sample.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Planes {
    pub format: &'static Format,
    pub first: usize,
    pub samples: usize,
}

impl Planes {
    pub fn all(self) -> std::ops::Range<usize> {
        self.first..self.of_sample(self.samples).start
    }

    pub fn of_sample(self, sample: usize) -> std::ops::Range<usize> {
        let start = self.first + sample * self.format.word_count();
        start..start + self.format.word_count()
    }
}

pub struct BoundAttachment {
    pub slot: AttachmentSlot,
    pub aspect: vk::ImageAspectFlags,
    pub planes: Planes,
    /// Its clear value is in the format's own bits, and goes once it has been applied.
    pub source: Attachment,
    /// Combines the samples into the first, unless that is the result already.
    pub resolver: Option<Arc<Kernel>>,
    /// If the image has fewer samples than the pass: the planes of tiles between flushes, by tile number.
    pub spilled: Option<Mutex<FxHashMap<u32, Box<[Plane]>>>>,
}

impl BoundAttachment {
    pub fn encode(&self, value: ClearValue) -> ClearValue {
        self.planes.format.encode(value)
    }
}

#[derive(Default)]
pub struct Target {
    pub area: Rect,
    pub attachments: Vec<BoundAttachment>,
    pub plane_count: usize,
    /// The layers that are rendered to.
    pub layers: Vec<u32>,
    view_mask: u32,
    /// See [`super::RenderingChange::Locations`].
    pub locations: SmallVec<[u32; 4]>,
    pub inputs: Option<InputIndices>,
    subpass: Option<Arc<Subpass>>,
    /// Counts the subpasses of the rendering.
    pub subpass_number: u32,
    /// Depths outside zero and one are kept.
    pub is_depth_unrestricted: bool,
    /// See [`Rendering::samples`].
    least_samples: u32,
}

impl Target {
    pub fn new(device: &Device, rendering: &Rendering) -> Result<Self> {
        let largest = Rect::sized(MAX_FRAMEBUFFER_SIZE as i32, MAX_FRAMEBUFFER_SIZE as i32);
        let view_mask = rendering.view_mask;
        let layers = if view_mask == 0 { (0..rendering.layers.max(1)).collect() } else { views(view_mask).collect() };
        let mut target = Self {
            area: largest.intersect(rendering.area.into()),
            layers,
            view_mask,

            least_samples: rendering.samples,
            ..Self::default()
        };
        for (index, color) in rendering.colors.iter().enumerate() {
            target.bind(device, AttachmentSlot::Color(index), vk::ImageAspectFlags::COLOR, color.as_ref())?;
        }
        target.bind(device, AttachmentSlot::Depth, vk::ImageAspectFlags::DEPTH, rendering.depth.as_ref())?;
        target.bind(device, AttachmentSlot::Stencil, vk::ImageAspectFlags::STENCIL, rendering.stencil.as_ref())?;
        target.is_depth_unrestricted = device.has_unrestricted_depth
            && target.planes(AttachmentSlot::Depth).is_some_and(|planes| depth_scale(planes.format).is_none());
        rendering.subpass.iter().for_each(|subpass| target.enter(subpass));
        Ok(target)
    }

    fn bind(
        &mut self,
        device: &Device,
        slot: AttachmentSlot,
        aspect: vk::ImageAspectFlags,
        source: Option<&Attachment>,
    ) -> Result<()> {
        let Some(source) = source.filter(|source| source.view.surface(aspect, 0).is_some()) else { return Ok(()) };
        let planes = Planes {
            format: source.view.format.plane(aspect),
            first: self.plane_count,
            samples: source.view.samples().max(self.least_samples.min(MAX_SAMPLES as u32)) as usize,
        };
        if self.attachments.first().is_some_and(|first| first.planes.samples != planes.samples) {
            return Err(Error::Invalid("the attachments of a pass differ in their sample counts".into()));
        }
        self.plane_count = planes.all().end;
        let resolver =
            source.resolve.as_ref().map(|&(_, mode)| resolve::kernel(device, planes, mode)).transpose()?.flatten();
        let source = Attachment { clear: source.clear.map(|value| planes.format.encode(value)), ..source.clone() };
        let spilled = (planes.samples > source.view.samples() as usize).then(Mutex::default);
        self.attachments.push(BoundAttachment { slot, aspect, planes, source, resolver, spilled });
        Ok(())
    }

    pub fn find(&self, slot: AttachmentSlot) -> Option<usize> {
        self.attachments.iter().position(|attachment| attachment.slot == slot)
    }

    pub fn enter(&mut self, subpass: &Arc<Subpass>) {
        (self.subpass, self.inputs) = (Some(subpass.clone()), Some(subpass.inputs.clone()));
        self.subpass_number += 1;
    }

    /// Finds a slot of the current subpass, and not one of the rendering.
    pub fn find_drawn(&self, slot: AttachmentSlot) -> Option<usize> {
        self.find(match (&self.subpass, slot) {
            (None, _) => slot,
            (Some(subpass), AttachmentSlot::Color(index)) => AttachmentSlot::Color((*subpass.colors.get(index)?)?),
            (Some(subpass), _) => subpass.has_depth_stencil.then_some(slot)?,
        })
    }

    /// The attachments of the current subpass.
    pub fn drawn(&self) -> impl Iterator<Item = &BoundAttachment> {
        self.attachments.iter().filter(|attachment| match (&self.subpass, attachment.slot) {
            (None, _) => true,
            (Some(subpass), AttachmentSlot::Color(index)) => subpass.colors.contains(&Some(index)),
            (Some(subpass), _) => subpass.has_depth_stencil,
        })
    }

    /// Of a slot of the current subpass.
    pub fn planes(&self, slot: AttachmentSlot) -> Option<Planes> {
        self.find_drawn(slot).map(|index| self.attachments[index].planes)
    }

    /// See [`InputIndices`].
    pub fn inputs(&self) -> impl Iterator<Item = (Option<u32>, AttachmentSlot)> {
        let by_default =
            self.attachments.iter().filter(|_| self.inputs.is_none()).map(|attachment| match attachment.slot {
                AttachmentSlot::Color(index) => (Some(index as u32), attachment.slot),
                slot => (None, slot),
            });
        self.inputs.as_deref().unwrap_or_default().iter().copied().chain(by_default)
    }

    /// A pass with no attachment takes its sample count from each draw.
    pub fn samples(&self, state: &GraphicsState) -> usize {
        self.attachments
            .first()
            .map_or(state.multisample.samples.max(1) as usize, |attachment| attachment.planes.samples)
    }

    /// The layer of each view that a draw is repeated for.
    pub fn views(&self) -> impl Iterator<Item = u32> + use<> {
        views(self.view_mask.max(1))
    }

    /// The index of the view that a layer shows.
    pub fn view_in(&self, layer: u32) -> u32 {
        if self.view_mask == 0 { 0 } else { layer }
    }

    /// The layer that a primitive goes to, if the target has it.
    pub fn route(&self, view: u32, chosen: Option<u32>) -> Option<u32> {
        chosen.filter(|_| self.view_mask == 0).map_or(Some(view), |layer| self.layers.get(layer as usize).copied())
    }

    pub fn layers_of(&self, clear: &vk::ClearRect) -> Vec<u32> {
        let is_cleared =
            |layer: &u32| self.view_mask != 0 || layer.wrapping_sub(clear.base_array_layer) < clear.layer_count;
        self.layers.iter().copied().filter(is_cleared).collect()
    }

    pub fn has_clears(&self) -> bool {
        self.attachments.iter().any(|attachment| attachment.source.clear.is_some())
    }

    pub fn forget_clears(&mut self) {
        self.attachments.iter_mut().for_each(|attachment| attachment.source.clear = None);
    }

    /// Tiles in a row and in a column, counted from the framebuffer's corner.
    pub fn grid(&self) -> [u32; 2] {
        self.area.tiles().end.map(|tiles| tiles.max(0) as u32)
    }

    /// The number by which bins know a tile.
    pub fn tile_number(&self, layer: u32, [x, y]: [i32; 2]) -> u32 {
        let [columns, rows] = self.grid();
        (layer * rows + y as u32) * columns + x as u32
    }
}

fn views(mask: u32) -> impl Iterator<Item = u32> {
    set_bits(mask.into()).map(|view| view as u32)
}
