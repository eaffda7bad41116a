//! A render pass together with its framebuffer and clear values.

use ash::vk;

use crate::gpu::create;
use crate::{Gpu, Image};

/// An image and what a pass does with it at its start and end.
#[derive(Clone, Copy)]
pub struct Attachment<'g> {
    pub(crate) image: Image<'g>,
    pub(crate) view: vk::ImageView,
    load: vk::AttachmentLoadOp,
    store: vk::AttachmentStoreOp,
    pub(crate) clear: vk::ClearValue,
}

impl<'g> Image<'g> {
    pub fn loaded(&self) -> Attachment<'g> {
        let (load, store) = (vk::AttachmentLoadOp::LOAD, vk::AttachmentStoreOp::STORE);
        Attachment { image: *self, view: self.view(), load, store, clear: Default::default() }
    }

    /// Neither loaded nor cleared, since the pass writes every texel.
    pub fn overwritten(&self) -> Attachment<'g> {
        Attachment { load: vk::AttachmentLoadOp::DONT_CARE, ..self.loaded() }
    }

    /// Cleared to a colour of `f32`, `u32` or `i32` channels.
    pub fn cleared<T: bytemuck::Pod>(&self, color: [T; 4]) -> Attachment<'g> {
        let clear = vk::ClearValue { color: vk::ClearColorValue { uint32: bytemuck::cast(color) } };
        Attachment { load: vk::AttachmentLoadOp::CLEAR, clear, ..self.loaded() }
    }

    pub fn cleared_depth(&self, depth: f32, stencil: u32) -> Attachment<'g> {
        let clear = vk::ClearValue { depth_stencil: vk::ClearDepthStencilValue { depth, stencil } };
        Attachment { load: vk::AttachmentLoadOp::CLEAR, clear, ..self.loaded() }
    }
}

impl Attachment<'_> {
    /// Lets the contents go when the pass ends.
    pub fn discarded(self) -> Self {
        Self { store: vk::AttachmentStoreOp::DONT_CARE, ..self }
    }

    fn description(&self) -> vk::AttachmentDescription {
        vk::AttachmentDescription::default()
            .format(self.image.info.format)
            .samples(self.image.info.samples)
            .load_op(self.load)
            .store_op(self.store)
            .stencil_load_op(self.load)
            .stencil_store_op(self.store)
            .initial_layout(vk::ImageLayout::GENERAL)
            .final_layout(vk::ImageLayout::GENERAL)
    }
}

/// The attachments that a subpass uses, by index.
#[derive(Clone, Default)]
pub struct Subpass {
    pub inputs: Vec<u32>,
    pub colors: Vec<u32>,
    pub resolves: Vec<u32>,
    pub depth: Option<u32>,
}

impl Subpass {
    /// If so, it reads colour and depth in the order of rasterisation.
    pub(crate) fn reads_its_targets(&self) -> bool {
        self.colors.iter().chain(&self.depth).any(|target| self.inputs.contains(target))
    }
}

/// Starts as one subpass that draws to every attachment.
pub struct PassBuilder<'g> {
    attachments: Vec<Attachment<'g>>,
    subpasses: Vec<Subpass>,
    view_mask: u32,
    has_feedback_loop: bool,
}

pub struct Pass<'g> {
    pub(crate) gpu: &'g Gpu,
    pub(crate) handle: vk::RenderPass,
    pub(crate) framebuffer: vk::Framebuffer,
    pub(crate) attachments: Vec<Attachment<'g>>,
    pub(crate) subpasses: Vec<Subpass>,
    pub(crate) extent: vk::Extent2D,
    pub(crate) is_imageless: bool,
    /// The render area, which starts as the whole framebuffer.
    pub area: vk::Rect2D,
}

impl<'g> Pass<'g> {
    /// A pass of one subpass that draws to every attachment.
    pub fn new(attachments: &[Attachment<'g>]) -> Self {
        Self::builder(attachments).build()
    }

    pub fn builder(attachments: &[Attachment<'g>]) -> PassBuilder<'g> {
        let (colors, depths): (Vec<_>, _) = (0..attachments.len() as u32)
            .partition(|&index| attachments[index as usize].image.aspects() == vk::ImageAspectFlags::COLOR);
        let subpass = Subpass { colors, depth: depths.first().copied(), ..Default::default() };
        PassBuilder {
            attachments: attachments.to_vec(),
            subpasses: vec![subpass],
            view_mask: 0,
            has_feedback_loop: false,
        }
    }

    /// Changes to a framebuffer that is given its views when the pass begins.
    pub fn imageless(self) -> Self {
        let vk::Extent2D { width, height } = self.extent;
        let images = Vec::from_iter(self.attachments.iter().map(|Attachment { image, .. }| {
            let info = vk::FramebufferAttachmentImageInfo { width, height, layer_count: 1, ..Default::default() };
            info.usage(image.info.usage).view_formats(std::slice::from_ref(&image.info.format))
        }));
        let mut attachments = vk::FramebufferAttachmentsCreateInfo::default().attachment_image_infos(&images);
        let info = vk::FramebufferCreateInfo { width, height, layers: 1, ..Default::default() }
            .flags(vk::FramebufferCreateFlags::IMAGELESS)
            .render_pass(self.handle)
            .attachment_count(images.len() as u32)
            .push_next(&mut attachments);
        Self {
            framebuffer: create!(self.gpu, create_framebuffer, destroy_framebuffer, &info),
            is_imageless: true,
            ..self
        }
    }

    pub(crate) fn samples(&self, subpass: usize) -> vk::SampleCountFlags {
        let Subpass { colors, depth, .. } = &self.subpasses[subpass];
        let target = colors.iter().chain(depth).next().expect("a subpass draws to something");
        self.attachments[*target as usize].image.info.samples
    }
}

impl<'g> PassBuilder<'g> {
    pub fn subpasses(self, subpasses: &[Subpass]) -> Self {
        Self { subpasses: subpasses.to_vec(), ..self }
    }

    pub fn views(self, view_mask: u32) -> Self {
        Self { view_mask, ..self }
    }

    /// Lets shaders sample the attachments.
    pub fn feedback_loop(self) -> Self {
        Self { has_feedback_loop: true, ..self }
    }

    pub fn build(self) -> Pass<'g> {
        let Image { gpu, info, .. } = self.attachments[0].image;
        let extent = vk::Extent2D { width: info.extent.width, height: info.extent.height };
        let handle = self.render_pass(gpu);
        let views: Vec<_> = self.attachments.iter().map(|attachment| attachment.view).collect();
        let info = vk::FramebufferCreateInfo::default()
            .render_pass(handle)
            .attachments(&views)
            .width(extent.width)
            .height(extent.height)
            .layers(if self.view_mask == 0 { info.array_layers } else { 1 });
        let framebuffer = create!(gpu, create_framebuffer, destroy_framebuffer, &info);
        let Self { attachments, subpasses, .. } = self;
        Pass { gpu, handle, framebuffer, attachments, subpasses, extent, is_imageless: false, area: extent.into() }
    }

    fn render_pass(&self, gpu: &Gpu) -> vk::RenderPass {
        let attachments: Vec<_> = self.attachments.iter().map(Attachment::description).collect();
        let references: Vec<_> =
            self.subpasses.iter().map(|subpass| References::of(subpass, self.has_feedback_loop)).collect();
        let subpasses: Vec<_> = references.iter().map(References::description).collect();
        let dependencies = dependencies(subpasses.len() as u32);
        let view_masks = vec![self.view_mask; subpasses.len()];
        let mut multiview = vk::RenderPassMultiviewCreateInfo::default().view_masks(&view_masks);
        let mut info = vk::RenderPassCreateInfo::default()
            .attachments(&attachments)
            .subpasses(&subpasses)
            .dependencies(&dependencies);
        if self.view_mask != 0 {
            info = info.push_next(&mut multiview);
        }
        create!(gpu, create_render_pass, destroy_render_pass, &info)
    }
}

/// Makes each subpass wait for the same pixel of the one before, and the pass for the commands around it.
fn dependencies(subpasses: u32) -> Vec<vk::SubpassDependency> {
    let order: Vec<_> = [vk::SUBPASS_EXTERNAL].into_iter().chain(0..subpasses).chain([vk::SUBPASS_EXTERNAL]).collect();
    let stages = |subpass| match subpass {
        vk::SUBPASS_EXTERNAL => vk::PipelineStageFlags::ALL_COMMANDS,
        _ => vk::PipelineStageFlags::ALL_GRAPHICS,
    };
    let dependency = |&[before, after]: &[u32; 2]| {
        vk::SubpassDependency::default()
            .dependency_flags(if before.max(after) < subpasses {
                vk::DependencyFlags::BY_REGION
            } else {
                Default::default()
            })
            .src_subpass(before)
            .dst_subpass(after)
            .src_stage_mask(stages(before))
            .dst_stage_mask(stages(after))
            .src_access_mask(vk::AccessFlags::MEMORY_WRITE)
            .dst_access_mask(vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE)
    };
    order.array_windows().map(dependency).collect()
}

/// A subpass's attachments, each in the best layout for its use.
struct References {
    flags: vk::SubpassDescriptionFlags,
    inputs: Vec<vk::AttachmentReference>,
    colors: Vec<vk::AttachmentReference>,
    resolves: Vec<vk::AttachmentReference>,
    depth: Vec<vk::AttachmentReference>,
}

impl References {
    fn of(subpass: &Subpass, has_feedback_loop: bool) -> Self {
        use vk::SubpassDescriptionFlags as Flags;
        let in_order = Flags::RASTERIZATION_ORDER_ATTACHMENT_COLOR_ACCESS_EXT
            | Flags::RASTERIZATION_ORDER_ATTACHMENT_DEPTH_ACCESS_EXT;
        let refer = |indices: &[u32], layout| {
            let layout =
                if has_feedback_loop || subpass.reads_its_targets() { vk::ImageLayout::GENERAL } else { layout };
            indices.iter().map(|&attachment| vk::AttachmentReference { attachment, layout }).collect()
        };
        Self {
            flags: if subpass.reads_its_targets() { in_order } else { Flags::empty() },
            inputs: refer(&subpass.inputs, vk::ImageLayout::SHADER_READ_ONLY_OPTIMAL),
            colors: refer(&subpass.colors, vk::ImageLayout::COLOR_ATTACHMENT_OPTIMAL),
            resolves: refer(&subpass.resolves, vk::ImageLayout::COLOR_ATTACHMENT_OPTIMAL),
            depth: refer(subpass.depth.as_slice(), vk::ImageLayout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL),
        }
    }

    fn description(&self) -> vk::SubpassDescription<'_> {
        let mut description = vk::SubpassDescription::default()
            .flags(self.flags)
            .input_attachments(&self.inputs)
            .color_attachments(&self.colors);
        if !self.resolves.is_empty() {
            description = description.resolve_attachments(&self.resolves);
        }
        self.depth.iter().fold(description, vk::SubpassDescription::depth_stencil_attachment)
    }
}
