//! Both versions of a render pass's create info, read into the shape of the second.
//!
//! Layouts are left out, since images have only one.

use ash::vk;

use super::pass_samples;
use crate::error::Result;
use crate::ffi::{In, member};
use crate::resource::image::format;

pub struct Description {
    pub attachments: Vec<Attachment>,
    pub subpasses: Vec<Subpass>,
    /// The source and the destination of each dependency that is not by region.
    pub global_dependencies: Vec<(usize, usize)>,
}

#[derive(Default)]
pub struct Attachment {
    pub samples: u32,
    pub may_alias: bool,
    pub aspects: vk::ImageAspectFlags,
    /// The aspects that are cleared at first use.
    pub cleared: vk::ImageAspectFlags,
    /// The aspects that are needed after the pass.
    pub stored: vk::ImageAspectFlags,
    pub color_resolve_mode: vk::ResolveModeFlags,
}

/// An index into the attachments, unless the slot is unused.
pub type Reference = Option<usize>;

#[derive(Clone, Default)]
pub struct Subpass {
    pub view_mask: u32,
    /// See [`scoria_driver::Rendering::samples`].
    pub samples: u32,
    pub inputs: Vec<Reference>,
    pub colors: Vec<Reference>,
    /// Empty, or one for each colour.
    pub resolves: Vec<Reference>,
    pub depth_stencil: Reference,
    pub depth_stencil_resolve: Reference,
    pub depth_resolve_mode: vk::ResolveModeFlags,
    pub stencil_resolve_mode: vk::ResolveModeFlags,
}

fn reference(index: u32) -> Reference {
    (index != vk::ATTACHMENT_UNUSED).then_some(index as usize)
}

/// Reads the members that the two versions of a subpass share.
macro_rules! subpass {
    ($info:ident) => {{
        let references = |list: &[In<_>]| list.iter().map(Referent::referent).collect();
        Subpass {
            inputs: references(member!($info.p_input_attachments[input_attachment_count])),
            colors: references(member!($info.p_color_attachments[color_attachment_count])),
            resolves: references(member!($info.p_resolve_attachments[color_attachment_count])),
            depth_stencil: member!(*$info.p_depth_stencil_attachment).and_then(Referent::referent),
            ..Default::default()
        }
    }};
}

/// Likewise for the dependencies of a pass.
macro_rules! global_dependencies {
    ($info:ident) => {
        member!($info.p_dependencies[dependency_count])
            .iter()
            .filter(|dependency| !dependency.dependency_flags.contains(vk::DependencyFlags::BY_REGION))
            .map(|dependency| (dependency.src_subpass as usize, dependency.dst_subpass as usize))
            .collect()
    };
}

trait Referent {
    fn referent(&self) -> Reference;
}

impl Referent for In<vk::AttachmentReference> {
    fn referent(&self) -> Reference {
        reference(self.attachment)
    }
}

impl Referent for In<vk::AttachmentReference2<'_>> {
    fn referent(&self) -> Reference {
        reference(self.attachment)
    }
}

impl Description {
    pub fn from_version_1(info: &In<vk::RenderPassCreateInfo>) -> Result<Self> {
        let attachments = member!(info.p_attachments[attachment_count]).iter().map(|attachment| {
            Attachment::new(&vk::AttachmentDescription2 {
                flags: attachment.flags,
                format: attachment.format,
                samples: attachment.samples,
                load_op: attachment.load_op,
                store_op: attachment.store_op,
                stencil_load_op: attachment.stencil_load_op,
                stencil_store_op: attachment.stencil_store_op,
                ..Default::default()
            })
        });
        let multiview = info.next::<vk::RenderPassMultiviewCreateInfo>();
        let view_masks = multiview.map_or(&[][..], |multiview| member!(multiview.p_view_masks[subpass_count]));
        let subpasses = member!(info.p_subpasses[subpass_count]).iter().enumerate().map(|(index, subpass)| Subpass {
            view_mask: view_masks.get(index).map_or(0, |mask| **mask),
            ..subpass!(subpass)
        });
        Ok(Self {
            attachments: attachments.collect::<Result<_>>()?,
            subpasses: subpasses.collect(),
            global_dependencies: global_dependencies!(info),
        })
    }

    pub fn from_version_2(info: &In<vk::RenderPassCreateInfo2>) -> Result<Self> {
        let attachments = In::values(member!(info.p_attachments[attachment_count])).iter().map(Attachment::new);
        let subpasses = member!(info.p_subpasses[subpass_count]).iter().map(|info| {
            let mut subpass =
                Subpass { view_mask: info.view_mask, samples: pass_samples(info.next()), ..subpass!(info) };
            if let Some(resolve) = info.next::<vk::SubpassDescriptionDepthStencilResolve>() {
                let target = member!(*resolve.p_depth_stencil_resolve_attachment);
                subpass.depth_stencil_resolve = target.and_then(Referent::referent);
                subpass.depth_resolve_mode = resolve.depth_resolve_mode;
                subpass.stencil_resolve_mode = resolve.stencil_resolve_mode;
            }
            subpass
        });
        Ok(Self {
            attachments: attachments.collect::<Result<_>>()?,
            subpasses: subpasses.collect(),
            global_dependencies: global_dependencies!(info),
        })
    }
}

impl Attachment {
    fn new(info: &vk::AttachmentDescription2) -> Result<Self> {
        use vk::ImageAspectFlags as Aspects;
        let format = format(info.format)?;
        let aspects = format.aspects;
        let select = |others: bool, stencil: bool| {
            let when = |condition, aspects| if condition { aspects } else { Aspects::empty() };
            aspects & (when(others, !Aspects::STENCIL) | when(stencil, Aspects::STENCIL))
        };
        let clears = |op| op == vk::AttachmentLoadOp::CLEAR;
        // What is written through an attachment may be read through its alias.
        let may_alias = info.flags.contains(vk::AttachmentDescriptionFlags::MAY_ALIAS);
        let stores = |op| may_alias || op != vk::AttachmentStoreOp::DONT_CARE;
        Ok(Self {
            samples: info.samples.as_raw(),
            may_alias,
            aspects,
            cleared: select(clears(info.load_op), clears(info.stencil_load_op)),
            stored: select(stores(info.store_op), stores(info.stencil_store_op)),
            color_resolve_mode: if format.is_integer() {
                vk::ResolveModeFlags::SAMPLE_ZERO
            } else {
                vk::ResolveModeFlags::AVERAGE
            },
        })
    }
}
