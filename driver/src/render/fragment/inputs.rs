//! Input attachments that are also attachments of the pass. They are read from the tile, and so hold every earlier
//! fragment. Any other is read from its image.

use scoria_translate::{Binding, ImageAccess, InputAttachments, Operand, Type, Val, Vals};

use super::pixels::Pixels;
use crate::Shader;
use crate::render::AttachmentSlot;
use crate::render::target::{Planes, Target};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct TileInput {
    binding: Binding,
    element: u32,
    pub slot: AttachmentSlot,
    planes: Planes,
}

impl TileInput {
    pub fn all(shader: &Shader, target: &Target) -> Vec<Self> {
        let of_binding = |&InputAttachments { binding, first_index, count, is_float }| {
            target.inputs().filter_map(move |(index, slot)| {
                let element = match (index, first_index) {
                    (Some(index), Some(first)) => index.checked_sub(first).filter(|&element| element < count)?,
                    (None, None) => 0,
                    _ => return None,
                };
                // Depth and stencil may have the same index.
                let planes = target.attachments[target.find(slot)?].planes;
                (planes.format.is_integer() != is_float).then_some(Self { binding, element, slot, planes })
            })
        };
        shader.code.modes.input_attachments.iter().flat_map(of_binding).collect()
    }
}

/// What an input held before the invocation changed anything. The passes remove what the shader does not read.
pub struct Snapshot<'b> {
    input: TileInput,
    /// The words of each sample, after its index.
    samples: Vec<(Val<'b>, Vals<'b>)>,
}

impl<'b> Snapshot<'b> {
    /// `own_sample` is that of an invocation which has just one.
    pub fn take(pixels: &Pixels<'b>, input: TileInput, own_sample: Option<Val<'b>>) -> Self {
        let indices = (0..input.planes.samples as u32).map(|index| pixels.b.u32(index)).chain(own_sample);
        Self { input, samples: indices.map(|index| (index, pixels.load(input.planes, index))).collect() }
    }

    fn texel(&self, sample: Option<Val<'b>>) -> Vals<'b> {
        let first = &self.samples[0];
        let sample = sample.unwrap_or(first.0);
        let words = match self.samples.iter().find(|(index, _)| index.value == sample.value) {
            Some((_, words)) => words.clone(),
            None => self
                .samples
                .iter()
                .fold(first.1.clone(), |chosen, (index, words)| select(sample.equals(*index), words, &chosen)),
        };
        self.input.planes.format.unpack(&words).iter().map(|component| component.bitcast(Type::I32)).collect()
    }
}

/// The results of an image intrinsic, which `from_image` gives for whatever is not in the tile.
pub fn read<'b>(
    snapshots: &[Snapshot<'b>],
    access: &ImageAccess,
    args: &[Val<'b>],
    from_image: impl FnOnce() -> Vals<'b>,
) -> Vals<'b> {
    let (element, sample) = (access.operand(args, Operand::ImageIndex), access.operand(args, Operand::Sample));
    let Some(element) = element else { return from_image() };
    let candidates = snapshots.iter().filter(|snapshot| snapshot.input.binding == access.image);
    match candidates.clone().find(|snapshot| element.constant() == Some(snapshot.input.element.into())) {
        Some(snapshot) => snapshot.texel(sample),
        None => candidates.fold(from_image(), |others, snapshot| {
            select(element.equals(snapshot.input.element), &snapshot.texel(sample), &others)
        }),
    }
}

fn select<'b>(condition: Val<'b>, if_true: &[Val<'b>], if_false: &[Val<'b>]) -> Vals<'b> {
    if_true.iter().zip(if_false).map(|(&if_true, &if_false)| condition.select(if_true, if_false)).collect()
}
