//! Render passes and framebuffers. Each subpass is planned, when its pass is created, as one dynamic rendering.

mod description;
mod plan;

use std::sync::Arc;

use ash::vk;
use scoria_driver::{Attachment, ClearValue, ImageView, Recorder, Rendering};

use crate::device::Device;
use crate::error::Result;
use crate::ffi::{In, New, Out, member};
use description::Description;
use plan::{Subpass, Target, Targets};

pub struct RenderPass {
    subpasses: Vec<Subpass>,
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
    pub fn outputs(&self, subpass: u32) -> Outputs {
        let targets = &self.subpasses[subpass as usize].targets;
        Outputs {
            color: targets.colors.iter().any(Option::is_some),
            depth: targets.depth.is_some(),
            stencil: targets.stencil.is_some(),
            multiview: targets.view_mask != 0,
        }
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
        for clear in &subpass.early_clears {
            recorder.begin_rendering(self.rendering(clear));
            recorder.end_rendering();
        }
        recorder.begin_rendering(self.rendering(&subpass.targets));
        self.next_subpass += 1;
    }

    fn rendering(&self, targets: &Targets) -> Rendering {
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
            inputs: Some(targets.inputs.clone()),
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
    new.create(Arc::new(RenderPass { subpasses: plan::subpasses(&Description::from_version_1(info)?) }))
}

pub fn create_render_pass2(_: &Device, info: &In<vk::RenderPassCreateInfo2>, new: New<Arc<RenderPass>>) -> Result {
    new.create(Arc::new(RenderPass { subpasses: plan::subpasses(&Description::from_version_2(info)?) }))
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
