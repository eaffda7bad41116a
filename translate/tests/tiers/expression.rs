//! Random values and addresses of each shape.

use fastrand::Rng;
use scoria_translate::Type::{Bool, I32, I64};
use scoria_translate::{Access, Binary, Buffer, Builder, Compare, Registers, Type, Val, Var};

use crate::memory::Memory;
use crate::operations::{INTS, NUMBERS, OPERATIONS, Operation, from_stored, sample, stored};
use crate::pick;

const INPUT_SIZE: u32 = 1024;
const OUTPUTS: usize = 3;

/// How much a value is meant to differ between invocations. Each kind is made of the ones before it.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Kind {
    /// Certain to be the same in the whole workgroup, so that a barrier may depend on it.
    Steady,
    /// Uniform, unless divergent control flow has had a hand in it.
    Uniform,
    Affine,
    Varying,
}

impl Kind {
    pub fn random(rng: &mut Rng) -> Self {
        pick(rng, &[Self::Uniform, Self::Affine, Self::Varying])
    }
}

/// A buffer in which each invocation has a slot of its own, so that no order of invocations can be seen.
#[derive(Clone, Copy)]
pub struct Output<'b> {
    pub buffer: Buffer<'b>,
    pub slot_size: u32,
    start: Val<'b>,
    order: Order<'b>,
}

#[derive(Clone, Copy)]
enum Order<'b> {
    Rising,
    Falling,
    Swapped,
    /// Rows of four slots, this many bytes apart.
    Rows(Val<'b>),
}

/// What a statement can use.
#[derive(Clone)]
pub struct Scope<'b> {
    pub b: &'b Builder,
    pub invocations: u32,
    pub index: Val<'b>,
    pub values: Vec<(Kind, Val<'b>)>,
    pub vars: Vec<(Kind, Type, Var<'b>)>,
    pub arrays: Vec<(Type, u32, Registers<'b>)>,
    pub outputs: Vec<Output<'b>>,
    inputs: [Buffer<'b>; 2],
    /// Equals `index`, but the compiler cannot know.
    hidden_index: Val<'b>,
}

impl<'b> Scope<'b> {
    /// Lays out and fills the buffers.
    pub fn new(rng: &mut Rng, subgroup: Val<'b>, invocations: u32, memory: &mut Memory) -> Self {
        let b = subgroup.b;
        let index = subgroup * b.width() + b.lane();
        let hide = |memory: &mut Memory, words: &[u64], at| {
            Buffer::fixed(b.argument() + memory.array(I32, words)).load(I32, at)
        };
        let number = |rng: &mut Rng, memory: &mut Memory, number: u32| {
            if rng.bool() { b.u32(number) } else { hide(memory, &[number.into()], b.u32(0)) }
        };
        let buffer = |rng: &mut Rng, memory: &mut Memory, size: u32, access: Access| {
            let words: Vec<u64> = (0..size / 4 + 8).map(|_| rng.u64(..1 << 32) >> pick(rng, &[0, 0, 24, 29])).collect();
            Buffer { base: b.argument() + memory.array(I32, &words), size: number(rng, memory, size), access }
        };
        let access = pick(rng, &[Access::Fixed, Access::ReadOnly, Access::Global]);
        let sizes = [INPUT_SIZE, pick(rng, &[0, 2, 4, 60, 64, 250, INPUT_SIZE])];
        let inputs = sizes.map(|size| buffer(rng, memory, size, access));
        let output = |_| {
            let slot_size: u32 = pick(rng, &[1, 2, 4, 4, 4, 8, 12, 16, 24, 64]);
            let alignment = 1 << slot_size.trailing_zeros();
            let order = match rng.u8(..6) {
                0 => Order::Falling,
                1 => Order::Swapped,
                2 => Order::Rows(number(rng, memory, 5 * slot_size)),
                _ => Order::Rising,
            };
            // Some slots may hang over either end.
            let start = pick(rng, &[0, 0, 1, -1, -5i32]).cast_unsigned().wrapping_mul(alignment);
            let size = (invocations * slot_size).saturating_sub(pick(rng, &[0, 0, 1, 4, 3 * slot_size]));
            let access = pick(rng, &[Access::Local, Access::Global]);
            Output { buffer: buffer(rng, memory, size, access), slot_size, start: number(rng, memory, start), order }
        };
        let outputs = (0..OUTPUTS).map(output).collect();
        let indices: Vec<u64> = (0..invocations.next_multiple_of(b.width()).into()).collect();
        let hidden_index = hide(memory, &indices, index * 4);
        let mut values = Vec::from([0, 1, 3, 8].map(|small| (Kind::Steady, hide(memory, &[small], b.u32(0)))));
        values.extend([(Kind::Uniform, subgroup), (Kind::Affine, index), (Kind::Affine, b.lane())]);
        values.push((Kind::Varying, hidden_index));
        Self { b, invocations, index, values, vars: Vec::new(), arrays: Vec::new(), outputs, inputs, hidden_index }
    }

    pub fn value(&self, rng: &mut Rng, ty: Type, kind: Kind, depth: u32) -> Val<'b> {
        if depth == 0 {
            return self.leaf(rng, ty, kind);
        }
        let operand = |rng: &mut Rng, ty| {
            let depth = rng.u32(..depth);
            self.value(rng, ty, kind, depth)
        };
        match rng.u8(..8) {
            _ if kind == Kind::Affine && ty == I32 => self.affine(rng, depth),
            0 if ty != Bool => pick(rng, &self.load(&mut rng.clone(), ty, kind, depth)),
            1..4 if ty.is_int() => {
                let op = pick(rng, &[Binary::Add, Binary::Add, Binary::Sub, Binary::Xor, Binary::Mul]);
                operand(rng, ty).binary(op, operand(rng, ty))
            }
            _ => {
                let fitting: Vec<&Operation> = OPERATIONS.iter().filter(|operation| operation.ty == ty).collect();
                let operation = pick(rng, &fitting);
                let args = operation.operands.iter().map(|&ty| operand(rng, ty));
                let args: Vec<Val> =
                    args.map(|arg| if operation.exposes_nan() { without_nan(arg) } else { arg }).collect();
                self.b.emit(operation.op.clone(), ty, &args)
            }
        }
    }

    /// An `I32` below `bound`, which is a power of two.
    pub fn small(&self, rng: &mut Rng, kind: Kind, bound: u32) -> Val<'b> {
        let depth = rng.u32(..2);
        self.value(rng, I32, kind, depth) & (bound - 1)
    }

    /// One that often holds and often fails.
    pub fn condition(&self, rng: &mut Rng, kind: Kind) -> Val<'b> {
        let op = pick(rng, &[Compare::Eq, Compare::Ne, Compare::ULt, Compare::SLe]);
        match rng.u8(..6) {
            0 => self.value(rng, Bool, kind, 2),
            1 if kind >= Kind::Affine => self.index.compare(op, rng.u32(..self.invocations)),
            _ => self.small(rng, kind, 4).compare(op, rng.u32(1..3)),
        }
    }

    fn leaf(&self, rng: &mut Rng, ty: Type, kind: Kind) -> Val<'b> {
        let fits = |has_kind: Kind| has_kind == kind || (has_kind < kind && kind == Kind::Uniform);
        let values: Vec<_> = self.values.iter().filter(|(kind, val)| fits(*kind) && val.ty() == ty).collect();
        let vars: Vec<_> = self.vars.iter().filter(|&&(has, has_ty, _)| has <= kind && has_ty == ty).collect();
        let arrays: Vec<_> = self.arrays.iter().filter(|array| kind == Kind::Varying && array.0 == ty).collect();
        match rng.u8(..10) {
            0 => self.b.constant(ty, sample(rng, ty)),
            1 if !arrays.is_empty() => {
                let &(_, len, array) = pick(rng, &arrays);
                array.get(self.array_index(rng, len))
            }
            1..6 if !vars.is_empty() => pick(rng, &vars).2.get(),
            _ if !values.is_empty() => pick(rng, &values).1,
            _ if ty.is_int() => self.leaf(rng, I32, kind).resize(ty),
            _ if ty == Bool => self.leaf(rng, I32, kind).resize(Bool),
            _ => from_stored(self.load(rng, stored(ty), kind, 1)[0], ty),
        }
    }

    /// Sometimes past the end.
    pub fn array_index(&self, rng: &mut Rng, len: u32) -> Val<'b> {
        let kind = Kind::random(rng);
        if rng.u8(..4) == 0 { self.b.u32(rng.u32(..=len)) } else { self.small(rng, kind, len.next_power_of_two()) }
    }

    /// The operations that keep a value affine, or that shape analysis might think do.
    fn affine(&self, rng: &mut Rng, depth: u32) -> Val<'b> {
        let inner = |rng: &mut Rng| self.value(rng, I32, Kind::Affine, depth - 1);
        let (x, uniform) = (inner(rng), self.leaf(rng, I32, Kind::Uniform));
        match rng.u8(..11) {
            10 => self.bit_field(rng),
            0 | 1 => x + uniform,
            2 => x * pick(rng, &[2, 3, 4, 16, -1, 1 << 30]),
            3 => x * uniform,
            4 => x & pick(rng, &[1, 3, 7, 0x3c, -4, -16]),
            5 => x >> rng.u32(1..5),
            6 => uniform - x,
            7 => (x >> 2) * uniform + (x & 3),
            8 => self.condition(rng, Kind::Uniform).select(x, inner(rng)),
            _ => x + inner(rng),
        }
    }

    /// Lanes on top of a base with few or many low zeros, in one of two ways, and then cut up by bits.
    /// Shape analysis may cut base and lanes apart only if they cannot carry into each other.
    pub fn bit_field(&self, rng: &mut Rng) -> Val<'b> {
        let lanes = self.b.lane() * pick(rng, &[1, 1, 2, 3]);
        let mut sum = || lanes + (self.leaf(rng, I32, Kind::Uniform) << rng.u32(..self.b.width().ilog2() + 3));
        let (first, second) = (sum(), sum());
        let whole = if rng.bool() { first } else { self.condition(rng, Kind::Uniform).select(first, second) };
        if rng.bool() { whole >> rng.u32(1..8) } else { whole & rng.u32(..256) }
    }

    /// A run from an input buffer, often across one of its ends.
    pub fn load(&self, rng: &mut Rng, ty: Type, kind: Kind, depth: u32) -> Vec<Val<'b>> {
        let mut buffer = pick(rng, &self.inputs);
        if kind == Kind::Varying && rng.u8(..8) == 0 {
            let (is_first, [first, second]) = (self.hidden_index.resize(Bool), self.inputs);
            buffer.base = is_first.select(first.base, second.base);
            buffer.size = is_first.select(first.size, second.size);
        }
        let count = pick(rng, &[1, 1, 1, 2, 3, 4, 7]);
        let element = self.value(rng, I32, kind, depth - 1);
        let element = if rng.u8(..3) == 0 { element & pick(rng, &[63, 127, 255]) } else { element };
        let reach = rng.u32(..2 * self.b.width()) * ty.bytes();
        let start = pick(rng, &[0, 0, reach, reach.wrapping_neg(), INPUT_SIZE.wrapping_sub(reach)]);
        buffer.load_run(ty, count as usize, element * (ty.bytes() * pick(rng, &[1, count, count, 5])) + start).to_vec()
    }

    /// An output buffer, and the type, count and offset of a run in the slot of the invocation with this index.
    pub fn own_run(&self, rng: &mut Rng, index: Val<'b>, types: &[Type]) -> (Buffer<'b>, Type, usize, Val<'b>) {
        let Output { buffer, slot_size, start, order } = pick(rng, &self.outputs);
        let fitting: Vec<Type> = types.iter().copied().filter(|ty| slot_size.is_multiple_of(ty.bytes())).collect();
        let ty = if fitting.is_empty() { INTS[0] } else { pick(rng, &fitting) };
        let room = slot_size / ty.bytes();
        let count = if rng.bool() { room.min(16) } else { rng.u32(1..=room.min(4)) };
        let index = if index.value == self.index.value && rng.u8(..4) == 0 { self.hidden_index } else { index };
        let slot = match order {
            Order::Rising => index * slot_size,
            Order::Falling => (index.like(self.invocations - 1) - index) * slot_size,
            Order::Swapped => (index ^ 5) * slot_size,
            Order::Rows(pitch) => (index >> 2) * pitch + (index & 3) * slot_size,
        };
        let kind = Kind::random(rng);
        let within = if rng.bool() { self.b.u32(rng.u32(..)) } else { self.small(rng, kind, 4) };
        (buffer, ty, count as usize, start + slot + within.urem(room - count + 1) * ty.bytes())
    }
}

pub fn random_type(rng: &mut Rng) -> Type {
    match rng.u8(..8) {
        0 => Bool,
        1 | 2 => pick(rng, &NUMBERS),
        _ => I32,
    }
}

/// Hides the sign and payload of a NaN.
pub fn without_nan(value: Val<'_>) -> Val<'_> {
    if value.ty().is_float() { value.equals(value).select(value, 0) } else { value }
}

/// An `I32` that depends on every bit of a value.
pub fn digest(value: Val<'_>) -> Val<'_> {
    let bits = without_nan(value).to_bits();
    if bits.ty() == I64 { bits.resize(I32) + (bits >> 32).resize(I32) * 3 } else { bits.resize(I32) }
}
