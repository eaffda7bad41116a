//! Render passes and framebuffers. A pass is planned, when it is created, as a dynamic rendering for each group of
//! subpasses.

mod description;
mod merge;
mod plan;

use std::sync::Arc;

use ash::vk;
use scoria_driver::{self as driver, Attachment, ClearValue, ImageView, Recorder, Rendering, RenderingChange};

use crate::device::Device;
use crate::error::Result;
use crate::ffi::{In, New, Out, member};
use description::Description;
use plan::{Target, Targets};

pub struct RenderPass {
    subpasses: Vec<Subpass>,
}

struct Subpass {
    /// The rendering that begins with it, unless it goes on with that of the one before.
    start: Option<plan::Subpass>,
    place: Arc<driver::Subpass>,
    outputs: Outputs,
}

/// What a pipeline needs to know about the attachments that it draws to.
#[derive(Clone, Copy, Default)]
pub struct Outputs {
    pub color: bool,
    pub depth: bool,
    pub stencil: bool,
    pub multiview: bool,
}

impl RenderPass {
    fn new(pass: &Description) -> Arc<Self> {
        let groups = merge::groups(pass);
        let wholes: Vec<_> = groups.iter().map(|group| group.whole.clone()).collect();
        let mut subpasses = Vec::new();
        for (number, group) in groups.iter().enumerate() {
            let mut start = Some(plan::subpass(&pass.attachments, &wholes, number));
            for member in &pass.subpasses[group.members.clone()] {
                let has =
                    |aspect| member.depth_stencil.is_some_and(|index| pass.attachments[index].aspects.contains(aspect));
                let outputs = Outputs {
                    color: member.colors.iter().any(Option::is_some),
                    depth: has(vk::ImageAspectFlags::DEPTH),
                    stencil: has(vk::ImageAspectFlags::STENCIL),
                    multiview: member.view_mask != 0,
                };
                subpasses.push(Subpass { start: start.take(), place: Arc::new(group.place(member)), outputs });
            }
        }
        Arc::new(Self { subpasses })
    }

    pub fn outputs(&self, subpass: u32) -> Outputs {
        self.subpasses[subpass as usize].outputs
    }
}

#[derive(Clone)]
pub struct Framebuffer {
    views: Arc<[Arc<ImageView>]>,
    layers: u32,
}

/// A render pass that a command buffer is in.
pub struct ActivePass {
    pass: Arc<RenderPass>,
    framebuffer: Framebuffer,
    area: vk::Rect2D,
    clear_values: Vec<ClearValue>,
    next_subpass: usize,
}

impl ActivePass {
    pub fn new(info: &In<vk::RenderPassBeginInfo>) -> Self {
        let mut framebuffer = member!(info.framebuffer).object().clone();
        if let Some(given) = info.next::<vk::RenderPassAttachmentBeginInfo>().filter(|given| given.attachment_count > 0)
        {
            framebuffer.views = views(member!(given.p_attachments[attachment_count]));
        }
        Self {
            pass: member!(info.render_pass).object().clone(),
            framebuffer,
            area: info.render_area,
            clear_values: member!(info.p_clear_values[clear_value_count]).iter().map(|value| value.words()).collect(),
            next_subpass: 0,
        }
    }

    pub fn begin_next_subpass(&mut self, recorder: &mut Recorder) {
        let subpass = &self.pass.subpasses[self.next_subpass];
        if let Some(start) = &subpass.start {
            if self.next_subpass > 0 {
                recorder.end_rendering();
            }
            for clear in &start.early_clears {
                recorder.begin_rendering(self.rendering(clear, None));
                recorder.end_rendering();
            }
            recorder.begin_rendering(self.rendering(&start.targets, Some(subpass.place.clone())));
        } else {
            recorder.change_rendering(RenderingChange::NextSubpass(subpass.place.clone()));
        }
        self.next_subpass += 1;
    }

    fn rendering(&self, targets: &Targets, subpass: Option<Arc<driver::Subpass>>) -> Rendering {
        let view = |index: usize| self.framebuffer.views[index].clone();
        let attachment = |target: Option<Target>, value: fn(ClearValue) -> ClearValue| {
            target.map(|target| {
                let attachment = Attachment {
                    view: view(target.index),
                    clear: self.clear_values.get(target.index).filter(|_| target.clear).copied().map(value),
                    store: target.store,
                    resolve: target.resolve.map(|index| (view(index), target.resolve_mode)),
                };
                attachment.with_samples(targets.samples, target.resolve_mode)
            })
        };
        Rendering {
            area: self.area,
            layers: self.framebuffer.layers,
            view_mask: targets.view_mask,
            colors: targets.colors.iter().map(|&target| attachment(target, |color| color)).collect(),
            depth: attachment(targets.depth, depth_of),
            stencil: attachment(targets.stencil, stencil_of),
            subpass,
            samples: targets.samples,
        }
    }
}

/// See [`Rendering::samples`].
pub fn pass_samples(info: Option<&In<vk::MultisampledRenderToSingleSampledInfoEXT>>) -> u32 {
    let info = info.filter(|info| info.multisampled_render_to_single_sampled_enable != vk::FALSE);
    info.map_or(0, |info| info.rasterization_samples.as_raw())
}

/// The depth in the words of a `VkClearValue`.
pub fn depth_of([depth, ..]: ClearValue) -> ClearValue {
    [depth, 0, 0, 0]
}

/// The stencil value in the words of a `VkClearValue`.
pub fn stencil_of([_, stencil, ..]: ClearValue) -> ClearValue {
    [stencil & 0xFF, 0, 0, 0]
}

pub fn create_render_pass(_: &Device, info: &In<vk::RenderPassCreateInfo>, new: New<Arc<RenderPass>>) -> Result {
    new.create(RenderPass::new(&Description::from_version_1(info)?))
}

pub fn create_render_pass2(_: &Device, info: &In<vk::RenderPassCreateInfo2>, new: New<Arc<RenderPass>>) -> Result {
    new.create(RenderPass::new(&Description::from_version_2(info)?))
}

pub fn get_granularity<Pass>(_: &Device, _: Pass, granularity: Out<vk::Extent2D>) {
    granularity.set(vk::Extent2D { width: 1, height: 1 });
}

pub fn create_framebuffer(_: &Device, info: &In<vk::FramebufferCreateInfo>, new: New<Framebuffer>) -> Result {
    let is_imageless = info.flags.contains(vk::FramebufferCreateFlags::IMAGELESS);
    let attachments = if is_imageless { &[] } else { member!(info.p_attachments[attachment_count]) };
    new.create(Framebuffer { views: views(attachments), layers: info.layers })
}

fn views(handles: &[In<vk::ImageView>]) -> Arc<[Arc<ImageView>]> {
    handles.iter().map(|view| view.object().clone()).collect()
}
