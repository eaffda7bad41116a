//! What the front ends share besides the storage and the math: their limits, and how they build intrinsics.

use std::iter::{repeat_n, zip};
use std::sync::Arc;

use crate::ir::Op;
use crate::shader::{Binding, BuiltIn, Dimension, ImageAccess, ImageAction, Intrinsic, Modes, Operand, Record, Stage};
use crate::{Access, Atomic, Buffer, Builder, Error, Result, Type, Val, Vals, math};

/// How many bytes a SPIR-V module or a TGSI text may have.
pub const MAX_SOURCE_SIZE: usize = 1 << 24;

/// How deeply selections, loops, switches and calls may nest, taken together; and likewise types.
pub const MAX_NESTING: usize = 256;

/// How many scalars and aggregates one value or one private variable may be made of.
pub const MAX_VALUE_SIZE: usize = 1 << 18;

/// How large a shader may be after inlining: a count of its instructions and of the scalars that they handle.
pub const MAX_INLINED_SIZE: usize = 1 << 22;

/// How many bytes of workgroup memory a shader may declare.
pub const MAX_SHARED_SIZE: u32 = 1 << 24;

/// A bound on a workgroup that keeps sizes from overflowing, far above what any device allows.
pub(crate) const MAX_INVOCATIONS: u64 = 1 << 16;

pub(crate) fn check_source_size(bytes: usize) -> Result<()> {
    if bytes > MAX_SOURCE_SIZE {
        return Err(Error::TooLarge(format!("its source has more than {MAX_SOURCE_SIZE} bytes")));
    }
    Ok(())
}

/// The lanes that stand in some order to this one.
#[derive(Clone, Copy)]
pub(crate) enum LaneMask {
    Equal,
    Below,
    UpTo,
    Above,
    From,
}

impl Modes {
    /// Makes a record that a tessellation control shader writes at least so long.
    pub(crate) fn extend_record(&mut self, record: Record, words: u32) {
        let length = &mut self.record_words[usize::from(record == Record::Patch)];
        *length = words.max(*length);
    }
}

impl Builder {
    pub fn built_in(&self, built_in: BuiltIn, component: u8) -> Val<'_> {
        self.emit(Op::Intrinsic(Intrinsic::BuiltIn(built_in, component)), built_in.ty(), &[])
    }

    pub(crate) fn clock(&self) -> Val<'_> {
        self.emit(Op::Clock, Type::I64, &[])
    }

    pub(crate) fn is_helper(&self) -> Val<'_> {
        self.emit(Op::Intrinsic(Intrinsic::IsHelper), Type::Bool, &[])
    }

    pub(crate) fn demote(&self) {
        self.emit(Op::Intrinsic(Intrinsic::Demote), Type::Void, &[]);
    }

    pub(crate) fn end_primitive(&self, stream: u8) {
        self.emit(Op::Intrinsic(Intrinsic::EndPrimitive(stream)), Type::Void, &[]);
    }

    /// Builds something that writes memory, which helper invocations skip. They get zero for its result, if it has one.
    pub(crate) fn unless_helper<'b>(
        &'b self,
        stage: Stage,
        result: Option<Type>,
        write: impl Fn() -> Option<Val<'b>>,
    ) -> Option<Val<'b>> {
        if stage != Stage::Fragment {
            return write();
        }
        let skip = || result.map(|ty| self.constant(ty, 0));
        self.choose(self.is_helper(), false, |is_helper| if is_helper { skip() } else { write() }).first().copied()
    }

    /// The buffer that `Intrinsic::Buffer` or `Intrinsic::PushConstants` gives.
    pub(crate) fn bound_buffer<'b>(&'b self, source: Intrinsic, args: &[Val<'b>], access: Access) -> Buffer<'b> {
        let parts = self.emit_parts(Op::Intrinsic(source), [Type::I64, Type::I32], args);
        Buffer { base: parts[0], size: parts[1], access }
    }

    pub(crate) fn shared_memory(&self, start: u32, size: u32) -> Buffer<'_> {
        let base = self.emit(Op::Intrinsic(Intrinsic::SharedMemory), Type::I64, &[]) + start;
        Buffer { base, size: self.u32(size), access: Access::Local }
    }

    /// A workgroup of one subgroup is in step already.
    pub(crate) fn workgroup_barrier(&self, modes: &Modes) {
        if modes.workgroup_size.iter().product::<u32>() > self.width() {
            self.barrier();
        }
    }

    /// An `I64` with a bit for each of the lanes.
    pub(crate) fn lane_mask(&self, which: LaneMask) -> Val<'_> {
        let lane = self.lane().resize(Type::I64);
        let [below, up_to, all] = [lane, lane + 1, lane.like(self.width())].map(math::low_bits);
        match which {
            LaneMask::Equal => up_to ^ below,
            LaneMask::Below => below,
            LaneMask::UpTo => up_to,
            LaneMask::Above => all ^ up_to,
            LaneMask::From => all ^ below,
        }
    }
}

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
