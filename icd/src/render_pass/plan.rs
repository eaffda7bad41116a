//! Decides which subpass clears, stores and resolves each attachment.

use ash::vk::{self, ImageAspectFlags as Aspects};

use super::description::{self, Reference};

pub struct Subpass {
    /// Renderings that only clear, for first uses that `targets` cannot express.
    pub early_clears: Vec<Targets>,
    pub targets: Targets,
}

/// A rendering, with attachments named by their index in the framebuffer.
#[derive(Debug, Default, PartialEq)]
pub struct Targets {
    pub view_mask: u32,
    pub colors: Vec<Option<Target>>,
    pub depth: Option<Target>,
    pub stencil: Option<Target>,
    pub samples: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Target {
    pub index: usize,
    pub clear: bool,
    pub store: bool,
    pub resolve: Reference,
    pub resolve_mode: vk::ResolveModeFlags,
}

impl description::Subpass {
    fn draws_to(&self, index: usize) -> bool {
        self.colors.contains(&Some(index)) || self.depth_stencil == Some(index)
    }

    /// Whether the subpass needs the attachment's contents in memory, and not just in its tiles.
    fn needs_in_memory(&self, index: usize) -> bool {
        // Resolving depth and stencil may leave one of them as it was.
        (self.inputs.contains(&Some(index)) && !self.draws_to(index)) || self.depth_stencil_resolve == Some(index)
    }

    pub fn uses(&self, index: usize) -> bool {
        self.draws_to(index) || self.needs_in_memory(index) || self.resolves.contains(&Some(index))
    }

    /// Without multiview, one bit stands for all layers.
    fn views(&self) -> u32 {
        self.view_mask.max(1)
    }
}

pub fn subpass(attachments: &[description::Attachment], subpasses: &[description::Subpass], number: usize) -> Subpass {
    Planner { attachments, earlier: &subpasses[..number], subpass: &subpasses[number], later: &subpasses[number + 1..] }
        .plan()
}

struct Planner<'a> {
    attachments: &'a [description::Attachment],
    earlier: &'a [description::Subpass],
    subpass: &'a description::Subpass,
    later: &'a [description::Subpass],
}

impl Planner<'_> {
    fn plan(&self) -> Subpass {
        let subpass = self.subpass;
        let color = |(slot, &color): (usize, &Reference)| {
            let mode = self.attachments[color?].color_resolve_mode;
            self.target(color, Aspects::COLOR, subpass.resolves.get(slot).copied().flatten(), mode)
        };
        let plane = |aspect, mode| self.target(subpass.depth_stencil, aspect, subpass.depth_stencil_resolve, mode);
        Subpass {
            early_clears: (0..self.attachments.len()).filter_map(|index| self.early_clear(index)).collect(),
            targets: Targets {
                view_mask: subpass.view_mask,
                colors: subpass.colors.iter().enumerate().map(color).collect(),
                depth: plane(Aspects::DEPTH, subpass.depth_resolve_mode),
                stencil: plane(Aspects::STENCIL, subpass.stencil_resolve_mode),
                samples: subpass.samples,
            },
        }
    }

    /// The views of this subpass in which no earlier one used the attachment.
    fn new_views(&self, index: usize) -> u32 {
        let users = self.earlier.iter().filter(|earlier| earlier.uses(index));
        users.fold(self.subpass.views(), |views, earlier| views & !earlier.views())
    }

    fn clears_in_tiles(&self, index: usize) -> bool {
        !self.subpass.needs_in_memory(index) && self.new_views(index) == self.subpass.views()
    }

    fn target(
        &self,
        index: Reference,
        aspect: Aspects,
        resolve: Reference,
        mode: vk::ResolveModeFlags,
    ) -> Option<Target> {
        let has_aspect = |&index: &usize| self.attachments[index].aspects.contains(aspect);
        let index = index.filter(has_aspect)?;
        let attachment = &self.attachments[index];
        Some(Target {
            index,
            clear: attachment.cleared.contains(aspect) && self.clears_in_tiles(index),
            store: attachment.stored.contains(aspect)
                || self.subpass.needs_in_memory(index)
                || self.later.iter().any(|later| later.uses(index)),
            resolve: resolve.filter(has_aspect).filter(|_| !mode.is_empty()),
            resolve_mode: mode,
        })
    }

    fn early_clear(&self, index: usize) -> Option<Targets> {
        let (subpass, cleared, views) = (self.subpass, self.attachments[index].cleared, self.new_views(index));
        let reads = subpass.draws_to(index) || subpass.needs_in_memory(index);
        let clear = Target { index, clear: true, store: true, ..Default::default() };
        let target = |aspect| cleared.contains(aspect).then_some(clear);
        (reads && !cleared.is_empty() && views != 0 && !self.clears_in_tiles(index)).then(|| Targets {
            view_mask: subpass.view_mask & views,
            colors: target(Aspects::COLOR).into_iter().map(Some).collect(),
            depth: target(Aspects::DEPTH),
            stencil: target(Aspects::STENCIL),
            ..Default::default()
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Plans subpasses over one colour attachment that is cleared and not stored.
    fn plan(subpasses: Vec<description::Subpass>) -> Vec<Subpass> {
        let attachment =
            description::Attachment { aspects: Aspects::COLOR, cleared: Aspects::COLOR, ..Default::default() };
        (0..subpasses.len()).map(|number| subpass(std::slice::from_ref(&attachment), &subpasses, number)).collect()
    }

    fn drawing(view_mask: u32) -> description::Subpass {
        description::Subpass { view_mask, colors: vec![Some(0)], ..Default::default() }
    }

    /// The views of a rendering, and whether it clears and stores the attachment.
    fn summary(targets: &Targets) -> (u32, bool, bool) {
        let color = targets.colors[0].unwrap();
        (targets.view_mask, color.clear, color.store)
    }

    #[test]
    fn each_view_is_cleared_at_its_first_use_and_stored_until_the_last() {
        let plan = plan(vec![drawing(0b011), drawing(0b110)]);
        assert!(plan[0].early_clears.is_empty());
        assert_eq!(summary(&plan[0].targets), (0b011, true, true));
        assert_eq!(plan[1].early_clears.iter().map(summary).collect::<Vec<_>>(), [(0b100, true, true)]);
        assert_eq!(summary(&plan[1].targets), (0b110, false, false));
    }

    #[test]
    fn an_input_attachment_is_cleared_before_it_is_read() {
        let plan = plan(vec![description::Subpass { inputs: vec![Some(0)], ..Default::default() }, drawing(0)]);
        assert_eq!(plan[0].early_clears.iter().map(summary).collect::<Vec<_>>(), [(0, true, true)]);
        assert_eq!(summary(&plan[1].targets), (0, false, false));
    }
}
