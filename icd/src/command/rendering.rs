//! Render passes and dynamic rendering, which record the same commands.

use ash::vk;
use scoria_driver::{Attachment, AttachmentSlot, ClearValue, Rendering, RenderingChange};

use super::CommandBuffer;
use crate::ffi::{Array, In, member};
use crate::newer::RenderingEndInfoKHR;
use crate::render_pass::{ActivePass, depth_of, pass_samples, stencil_of};

pub fn begin_render_pass<Contents>(buffer: &mut CommandBuffer, info: &In<vk::RenderPassBeginInfo>, _: Contents) {
    buffer.pass.insert(ActivePass::new(info)).begin_next_subpass(&mut buffer.recorder);
}

pub fn next_subpass(buffer: &mut CommandBuffer, _: vk::SubpassContents) {
    if let Some(pass) = &mut buffer.pass {
        pass.begin_next_subpass(&mut buffer.recorder);
    }
}

pub fn next_subpass2(buffer: &mut CommandBuffer, begin: &In<vk::SubpassBeginInfo>, _: &In<vk::SubpassEndInfo>) {
    next_subpass(buffer, begin.contents);
}

pub fn end_render_pass(buffer: &mut CommandBuffer) {
    buffer.pass = None;
    end_rendering(buffer);
}

pub fn end_render_pass2(buffer: &mut CommandBuffer, _: &In<vk::SubpassEndInfo>) {
    end_render_pass(buffer);
}

/// A suspended rendering ends with its contents stored, and one that resumes loads them.
pub fn begin_rendering(buffer: &mut CommandBuffer, info: &In<vk::RenderingInfo>) {
    let resumes = info.flags.contains(vk::RenderingFlags::RESUMING);
    let suspends = info.flags.contains(vk::RenderingFlags::SUSPENDING);
    let samples = pass_samples(info.next());
    let attachment = |info: &In<vk::RenderingAttachmentInfo>, value: fn(ClearValue) -> ClearValue| {
        let clears = info.load_op == vk::AttachmentLoadOp::CLEAR && !resumes;
        let resolves = !info.resolve_mode.is_empty() && !suspends;
        let attachment = Attachment {
            view: member!(info.image_view).optional()?.clone(),
            clear: clears.then(|| value(member!(info.clear_value).words())),
            store: info.store_op != vk::AttachmentStoreOp::DONT_CARE || suspends,
            resolve: resolves
                .then(|| member!(info.resolve_image_view).optional().cloned())
                .flatten()
                .zip(Some(info.resolve_mode)),
        };
        Some(attachment.with_samples(samples, info.resolve_mode))
    };
    let colors = member!(info.p_color_attachments[color_attachment_count]);
    buffer.recorder.begin_rendering(Rendering {
        area: info.render_area,
        layers: if info.view_mask == 0 { info.layer_count } else { 1 },
        view_mask: info.view_mask,
        colors: colors.iter().map(|color| attachment(color, |value| value)).collect(),
        depth: member!(*info.p_depth_attachment).and_then(|depth| attachment(depth, depth_of)),
        stencil: member!(*info.p_stencil_attachment).and_then(|stencil| attachment(stencil, stencil_of)),
        subpass: None,
        samples,
    });
}

pub fn end_rendering(buffer: &mut CommandBuffer) {
    buffer.recorder.end_rendering();
}

pub fn end_rendering2(buffer: &mut CommandBuffer, _: Array<RenderingEndInfoKHR>) {
    end_rendering(buffer);
}

pub fn clear_attachments(buffer: &mut CommandBuffer, attachments: &[In<vk::ClearAttachment>], rects: &[vk::ClearRect]) {
    for attachment in attachments {
        let value = member!(attachment.clear_value).words();
        let aspects = [
            (vk::ImageAspectFlags::COLOR, AttachmentSlot::Color(attachment.color_attachment as usize), value),
            (vk::ImageAspectFlags::DEPTH, AttachmentSlot::Depth, depth_of(value)),
            (vk::ImageAspectFlags::STENCIL, AttachmentSlot::Stencil, stencil_of(value)),
        ];
        for (_, slot, value) in aspects.into_iter().filter(|&(aspect, ..)| attachment.aspect_mask.contains(aspect)) {
            rects.iter().for_each(|&rect| buffer.recorder.clear_attachment(slot, value, rect));
        }
    }
}

/// A pipeline must have the same locations, so its own are not read.
pub fn set_attachment_locations(buffer: &mut CommandBuffer, info: &In<vk::RenderingAttachmentLocationInfoKHR>) {
    let locations = In::values(member!(info.p_color_attachment_locations[color_attachment_count]));
    buffer.recorder.change_rendering(RenderingChange::Locations(locations.into()));
}

/// Likewise.
pub fn set_input_indices(buffer: &mut CommandBuffer, info: &In<vk::RenderingInputAttachmentIndexInfoKHR>) {
    let given = In::values(member!(info.p_color_attachment_input_indices[color_attachment_count]));
    let colors = (0..info.color_attachment_count).map(|color| {
        (Some(given.get(color as usize).copied().unwrap_or(color)), AttachmentSlot::Color(color as usize))
    });
    let others = [
        (member!(*info.p_depth_input_attachment_index).map(|index| **index), AttachmentSlot::Depth),
        (member!(*info.p_stencil_input_attachment_index).map(|index| **index), AttachmentSlot::Stencil),
    ];
    let inputs = colors.chain(others).filter(|&(index, _)| index != Some(vk::ATTACHMENT_UNUSED));
    buffer.recorder.change_rendering(RenderingChange::Inputs(inputs.collect()));
}
