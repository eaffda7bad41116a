//! Joins subpasses that can share their tiles, so that what one draws need not go to memory for the next to read it.

use std::ops::Range;

use scoria_driver::{self as driver, AttachmentSlot};

use super::description::{Description, Reference, Subpass};

/// The most colour attachments in the tiles of a group.
const MAX_COLORS: usize = 16;

/// Consecutive subpasses, and one that has all of their attachments.
pub struct Group {
    pub members: Range<usize>,
    pub whole: Subpass,
}

pub fn groups(pass: &Description) -> Vec<Group> {
    let mut groups: Vec<Group> = Vec::new();
    for (number, subpass) in pass.subpasses.iter().enumerate() {
        match groups.last_mut().filter(|group| group.can_take(pass, number)) {
            Some(group) => group.take(subpass),
            None => groups.push(Group { members: number..number + 1, whole: subpass.clone() }),
        }
    }
    groups
}

impl Subpass {
    fn resolve_targets(&self) -> impl Iterator<Item = usize> {
        self.resolves.iter().chain([&self.depth_stencil_resolve]).flatten().copied()
    }

    /// Those of its attachments, if it has any and renders with just so many.
    fn attachment_samples(&self, pass: &Description) -> Option<u32> {
        let first = self.colors.iter().chain([&self.depth_stencil]).flatten().next();
        first.filter(|_| self.samples == 0).map(|&index| pass.attachments[index].samples)
    }
}

impl Group {
    fn can_take(&self, pass: &Description, number: usize) -> bool {
        let (whole, next) = (&self.whole, &pass.subpasses[number]);
        let samples = whole.attachment_samples(pass);
        let crosses_tiles = |&(from, to): &(usize, usize)| to == number && self.members.contains(&from);
        (samples.is_some() && samples == next.attachment_samples(pass) && whole.view_mask == next.view_mask)
            && whole.depth_stencil.zip(next.depth_stencil).is_none_or(|(own, other)| own == other)
            && whole.colors.len() + next.colors.len() <= MAX_COLORS
            // Resolving comes last, and writes to memory.
            && whole.resolve_targets().next().is_none()
            && !next.resolve_targets().any(|target| whole.uses(target))
            && !pass.global_dependencies.iter().any(crosses_tiles)
            && !pass.attachments.iter().any(|attachment| attachment.may_alias)
    }

    fn take(&mut self, next: &Subpass) {
        let Subpass { mut inputs, mut colors, depth_stencil, .. } = std::mem::take(&mut self.whole);
        inputs.extend(&next.inputs);
        for color in next.colors.iter().filter(|color| color.is_some()) {
            if !colors.contains(color) {
                colors.push(*color);
            }
        }
        let resolve = |color: &Reference| {
            let slot = next.colors.iter().position(|own| own.is_some() && own == color)?;
            *next.resolves.get(slot)?
        };
        let resolves = colors.iter().map(resolve).collect();
        self.whole = Subpass { inputs, colors, resolves, depth_stencil: depth_stencil.or(next.depth_stencil), ..*next };
        self.members.end += 1;
    }

    /// Which of the group's attachments a member uses.
    pub fn place(&self, member: &Subpass) -> driver::Subpass {
        let whole = &self.whole;
        let color = |index: &Reference| whole.colors.iter().position(|color| color.is_some() && color == index);
        let slots = |(index, input): (u32, &Reference)| {
            let is_depth_stencil = input.is_some() && *input == whole.depth_stencil;
            let aspects =
                [AttachmentSlot::Depth, AttachmentSlot::Stencil].into_iter().filter(move |_| is_depth_stencil);
            color(input).map(AttachmentSlot::Color).into_iter().chain(aspects).map(move |slot| (Some(index), slot))
        };
        driver::Subpass {
            colors: member.colors.iter().map(color).collect(),
            has_depth_stencil: member.depth_stencil.is_some(),
            inputs: (0..).zip(&member.inputs).flat_map(slots).collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::description::Attachment;
    use super::*;

    fn members(subpasses: &[Subpass], global_dependencies: Vec<(usize, usize)>) -> Vec<Range<usize>> {
        let attachments = [4, 4, 1, 1].map(|samples| Attachment { samples, ..Default::default() }).into();
        let pass = Description { attachments, subpasses: subpasses.to_vec(), global_dependencies };
        groups(&pass).into_iter().map(|group| group.members).collect()
    }

    #[test]
    fn a_group_ends_with_a_resolve_another_sample_count_or_a_dependency_between_tiles() {
        let drawing = |color| Subpass { colors: vec![Some(color)], ..Default::default() };
        let resolving = Subpass { resolves: vec![Some(2)], ..drawing(1) };
        assert_eq!(members(&[drawing(0), resolving, drawing(0), drawing(2), drawing(3)], vec![]), [0..2, 2..3, 3..5]);
        assert_eq!(members(&[drawing(0), drawing(1), drawing(0)], vec![(0, 2)]), [0..2, 2..3]);
    }
}
