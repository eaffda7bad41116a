//! An image instruction and its operands, in the one shape that inlined and shared code both start from.

use scoria_translate::Operand::{
    self, Bias, Comparator, Coord, GradX, GradY, Layer, Lod, MinLod, Offset, Reference, Sample, Texel,
};
use scoria_translate::{Atomic, Binary, Builder, Dimension, ImageAccess, ImageAction, Type, Val};

#[rustfmt::skip]
pub(super) const OPERANDS: [Operand; 23] = [
    Coord(0), Coord(1), Coord(2), Layer, Reference, Bias, Lod, MinLod, GradX(0), GradX(1), GradX(2), GradY(0), GradY(1),
    GradY(2), Offset(0), Offset(1), Offset(2), Sample, Texel(0), Texel(1), Texel(2), Texel(3), Comparator,
];

const DIMENSIONS: [Dimension; 6] =
    [Dimension::D1, Dimension::D2, Dimension::D3, Dimension::Cube, Dimension::Buffer, Dimension::Subpass];

fn actions() -> impl Iterator<Item = ImageAction> {
    use Binary::{Add, And, Or, SMax, SMin, Sub, UMax, UMin, Xor};
    use ImageAction::{Fetch, Gather, Levels, QueryLod, Read, Sample, Samples, Size, Write};
    let updates = [Add, Sub, And, Or, Xor, UMin, UMax, SMin, SMax].map(Atomic::Update);
    let updates = updates.into_iter().chain([Add, Binary::Min, Binary::Max].map(Atomic::UpdateFloat));
    let atomics = updates.chain([Atomic::Exchange, Atomic::CompareExchange]).map(ImageAction::Atomic);
    [Sample, Fetch, Read, Write, Size, Levels, Samples, QueryLod].into_iter().chain((0..4).map(Gather)).chain(atomics)
}

pub fn needs_sampler(action: ImageAction) -> bool {
    matches!(action, ImageAction::Sample | ImageAction::Gather(_) | ImageAction::QueryLod)
}

/// What an instruction does, apart from its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Form {
    pub action: ImageAction,
    pub dimension: Dimension,
    pub arrayed: bool,
}

impl Form {
    /// How many axes a level has. Those of a cube are a face's.
    pub fn axes(self) -> usize {
        match self.dimension {
            Dimension::D1 | Dimension::Buffer => 1,
            Dimension::D2 | Dimension::Cube | Dimension::Subpass => 2,
            Dimension::D3 => 3,
        }
    }
}

pub struct Request<'b> {
    pub b: &'b Builder,
    pub form: Form,
    /// In the order of [`OPERANDS`].
    pub(super) operands: [Option<Val<'b>>; OPERANDS.len()],
}

impl<'b> Request<'b> {
    /// Implicit derivatives become gradients here, so that nothing later depends on the other lanes of a quad.
    pub fn new(b: &'b Builder, access: &ImageAccess, args: &[Val<'b>]) -> Self {
        let given = |operand| access.operand(args, operand);
        let is_implicit = matches!(access.action, ImageAction::Sample | ImageAction::QueryLod)
            && given(Lod).or(given(GradX(0))).is_none();
        let operands = OPERANDS.map(|operand| match operand {
            GradX(axis) if is_implicit => given(Coord(axis)).map(|coord| coord.derivative(0, false)),
            GradY(axis) if is_implicit => given(Coord(axis)).map(|coord| coord.derivative(1, false)),
            _ => given(operand),
        });
        Self { b, form: Form { action: access.action, dimension: access.dimension, arrayed: access.arrayed }, operands }
    }

    /// An instruction of the driver's own.
    pub fn with(b: &'b Builder, action: ImageAction, dimension: Dimension, given: &[(Operand, Val<'b>)]) -> Self {
        let find = |wanted| given.iter().find(|(operand, _)| *operand == wanted).map(|&(_, value)| value);
        Self { b, form: Form { action, dimension, arrayed: find(Layer).is_some() }, operands: OPERANDS.map(find) }
    }

    /// The form, and which operands are present, as a number that means the same in every process.
    pub(super) fn signature(&self) -> u64 {
        let action = actions().position(|action| action == self.form.action).expect("every action is listed");
        let dimension =
            DIMENSIONS.iter().position(|&one| one == self.form.dimension).expect("every dimension is listed");
        let present = self.operands.iter().rfold(0, |bits, operand| bits << 1 | u64::from(operand.is_some()));
        present << 16 | u64::from(self.form.arrayed) << 15 | (dimension as u64) << 8 | action as u64
    }

    /// The reverse of [`Self::signature`]. `operand` gives the value at a position of [`OPERANDS`].
    pub(super) fn from_signature(b: &'b Builder, signature: u64, operand: impl Fn(usize) -> Val<'b>) -> Self {
        let form = Form {
            action: actions().nth(signature as usize & 0xff).expect("the signature names an action"),
            dimension: DIMENSIONS[signature as usize >> 8 & 7],
            arrayed: signature >> 15 & 1 != 0,
        };
        Self {
            b,
            form,
            operands: std::array::from_fn(|index| (signature >> (16 + index) & 1 != 0).then(|| operand(index))),
        }
    }

    pub fn result_count(&self) -> usize {
        match self.form.action {
            ImageAction::Write => 0,
            ImageAction::Atomic(_) if self.is_wide_atomic() => 2,
            ImageAction::Atomic(_) | ImageAction::Levels | ImageAction::Samples => 1,
            ImageAction::QueryLod => 2,
            ImageAction::Size => self.form.axes() + usize::from(self.form.arrayed),
            ImageAction::Sample | ImageAction::Gather(_) | ImageAction::Fetch | ImageAction::Read => 4,
        }
    }

    /// Whether an atomic works on 64 bits.
    pub(super) fn is_wide_atomic(&self) -> bool {
        self.int(Texel(1)).is_some()
    }

    pub(super) fn int(&self, wanted: Operand) -> Option<Val<'b>> {
        self.operands[OPERANDS.iter().position(|&operand| operand == wanted)?].map(Val::to_bits)
    }

    pub(super) fn float(&self, wanted: Operand) -> Option<Val<'b>> {
        self.int(wanted).map(|bits| bits.bitcast(Type::F32))
    }

    pub(super) fn int_or_zero(&self, wanted: Operand) -> Val<'b> {
        self.int(wanted).unwrap_or_else(|| self.b.u32(0))
    }

    /// Three floats, of which those that are absent are zero.
    pub(super) fn vector(&self, component: fn(u8) -> Operand) -> [Val<'b>; 3] {
        [0, 1, 2].map(|axis| self.int_or_zero(component(axis)).bitcast(Type::F32))
    }
}
