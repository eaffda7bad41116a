//! Gathers the operands of an access to an image into the one intrinsic.

use std::iter::{repeat_n, zip};
use std::sync::Arc;

use crate::ir::Op;
use crate::{Atomic, Binding, Dimension, ImageAccess, ImageAction, Intrinsic, Operand, Type, Val, Vals, math};

#[derive(Clone, Copy)]
pub(crate) struct ImageType {
    pub dimension: Dimension,
    pub arrayed: bool,
    pub multisampled: bool,
}

impl ImageType {
    /// The number of coordinates, besides a layer.
    pub fn axes(self, has_sampler: bool) -> usize {
        match self.dimension {
            Dimension::D1 | Dimension::Buffer => 1,
            Dimension::Cube if has_sampler => 3,
            Dimension::D2 | Dimension::Subpass | Dimension::Cube => 2,
            Dimension::D3 => 3,
        }
    }
}

/// One descriptor of a binding.
#[derive(Clone, Copy)]
pub(crate) struct Element<'b> {
    pub binding: Binding,
    pub index: Val<'b>,
}

/// An access to an image, whose operands are being gathered.
#[derive(Clone)]
pub(crate) struct Request<'b> {
    pub image: ImageType,
    view: Binding,
    pub sampler: Option<Binding>,
    operands: Vec<(Operand, Val<'b>)>,
    /// For a gather, an offset for each of its four texels.
    pub gather_offsets: Vals<'b>,
}

impl<'b> Request<'b> {
    pub fn new(image: ImageType, view: Element<'b>, sampler: Option<Element<'b>>) -> Self {
        let mut operands = vec![(Operand::ImageIndex, view.index)];
        operands.extend(sampler.map(|sampler| (Operand::SamplerIndex, sampler.index)));
        let sampler = sampler.map(|sampler| sampler.binding);
        Self { image, view: view.binding, sampler, operands, gather_offsets: Vals::new() }
    }

    pub fn axes(&self) -> usize {
        self.image.axes(self.sampler.is_some())
    }

    /// Whether a layer, or the face of a storage cube, follows the coordinates.
    pub fn has_layer(&self) -> bool {
        self.image.arrayed || (self.image.dimension == Dimension::Cube && self.sampler.is_none())
    }

    pub fn add(&mut self, operand: Operand, value: Val<'b>) {
        self.operands.push((operand, value));
    }

    /// Adds the first of `values` for each axis.
    pub fn add_each(&mut self, operand: fn(u8) -> Operand, values: &[Val<'b>]) {
        self.operands.extend(zip((0..self.axes() as u8).map(operand), values.iter().copied()));
    }

    /// Adds the coordinates, and the layer that follows them.
    pub fn add_position(&mut self, values: &[Val<'b>]) {
        self.add_each(Operand::Coord, values);
        if self.has_layer() {
            self.add(Operand::Layer, values[self.axes()]);
        }
    }

    /// Gives `count` words.
    pub fn emit(&self, action: ImageAction, count: usize) -> Vals<'b> {
        let (operands, args): (_, Vals) = self.operands.iter().copied().unzip();
        let ImageType { dimension, arrayed, multisampled } = self.image;
        let (image, sampler) = (self.view, self.sampler);
        let access = ImageAccess { action, image, sampler, dimension, arrayed, multisampled, operands };
        args[0].b.emit_parts(Op::Intrinsic(Intrinsic::Image(Arc::new(access))), repeat_n(Type::I32, count), &args)
    }

    pub fn size(&self) -> Vals<'b> {
        self.emit(ImageAction::Size, self.axes() + usize::from(self.image.arrayed))
    }

    /// `operands` is as for [`Buffer::atomic`].
    pub fn atomic(&self, op: Atomic, operands: &[Val<'b>]) -> Val<'b> {
        let mut request = self.clone();
        let (ty, words) = (operands[0].ty(), math::packing::reinterpret(operands, Type::I32));
        let count = words.len() / operands.len();
        let role = |index| if count == 1 && index == 1 { Operand::Comparator } else { Operand::Texel(index) };
        zip(0.., words).for_each(|(index, word)| request.add(role(index), word));
        math::packing::reinterpret(&request.emit(ImageAction::Atomic(op), count), ty.as_int())[0]
    }

    pub fn gather(&self, component: u8) -> Vals<'b> {
        if self.gather_offsets.is_empty() {
            return self.emit(ImageAction::Gather(component), 4);
        }
        let corner = |offset: &[Val<'b>]| {
            let mut shifted = self.clone();
            shifted.add_each(Operand::Offset, offset);
            // The last texel of a footprint is the one with the lowest coordinates.
            shifted.emit(ImageAction::Gather(component), 4)[3]
        };
        self.gather_offsets.chunks(2).map(corner).collect()
    }
}
