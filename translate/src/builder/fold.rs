//! Constant folding and algebra. Every rule is exact.

use super::{Builder, Val};
use crate::ir::{Binary, Compare, Convert, Function, Op, Type, Unary, Value, Values, eval};

/// Finds a simpler form of an instruction. It may also put the operands in their usual order.
pub(super) fn simplify<'b>(b: &'b Builder, op: &Op, ty: Type, args: &mut Values) -> Option<Val<'b>> {
    if let Op::Lanes(lanes) = op {
        return lanes.iter().all(|&bits| bits == lanes[0]).then(|| b.constant(ty, lanes[0]));
    }
    if op.is_arithmetic() {
        let folded = fold(&b.function(), op, ty, args);
        if let Some(constant) = folded {
            return Some(b.emit(constant, ty, &[]));
        }
        if commutes(op, ty) && order(&b.function(), args[0]) > order(&b.function(), args[1]) {
            args.swap(0, 1);
        }
    }
    let arg = |index: usize| b.val(args[index]);
    match *op {
        Op::Unary(Unary::Neg) => operand_of(arg(0), op),
        Op::Binary(op) if ty.is_float() => float_binary(op, arg(0), arg(1)),
        Op::Binary(op) => int_binary(op, arg(0), arg(1)),
        Op::Compare(op) if !arg(0).ty().is_float() => int_compare(op, arg(0), arg(1)),
        Op::Convert(op) => convert(op, arg(0), ty),
        Op::Fma => fma(arg(0), arg(1), arg(2)),
        Op::Select => select(arg(0), arg(1), arg(2)),
        Op::ReadLane => read_lane(arg(0), arg(1)),
        Op::Ballot if arg(0).constant() == Some(0) => Some(b.constant(ty, 0)),
        Op::MaskBits => {
            let bits = (0..b.width()).map(|lane| Some(lane_constant(&b.function(), args[0], lane)? << lane));
            bits.sum::<Option<u64>>().map(|bits| b.constant(ty, bits))
        }
        Op::LaneBit => arg(0).constant().map(|bits| b.per_lane(ty, |lane| bits >> lane)),
        _ => None,
    }
}

fn lane_constant(function: &Function, value: Value, lane: u32) -> Option<u64> {
    match &function[value].op {
        Op::Const(bits) => Some(*bits),
        Op::Lanes(lanes) => Some(lanes[lane as usize]),
        _ => None,
    }
}

fn fold(function: &Function, op: &Op, ty: Type, args: &[Value]) -> Option<Op> {
    if !args.iter().all(|&arg| matches!(function[arg].op, Op::Const(_) | Op::Lanes(_))) {
        return None;
    }
    let in_lane = |lane: u32| {
        let bits =
            [0, 1, 2].map(|index| args.get(index).and_then(|&arg| lane_constant(function, arg, lane)).unwrap_or(0));
        eval::arithmetic(op, ty, function[args[0]].ty, &bits)
    };
    let first = in_lane(0)?;
    if args.iter().any(|&arg| function[arg].wide) {
        (0..function.width).map(in_lane).collect::<Option<_>>().map(Op::Lanes)
    } else {
        Some(Op::Const(first))
    }
}

fn commutes(op: &Op, ty: Type) -> bool {
    use Binary::*;
    match op {
        Op::Binary(op) => matches!(op, Add | Mul | And | Or | Xor | UMin | UMax | SMin | SMax),
        Op::Compare(op) => matches!(op, Compare::Eq | Compare::Ne),
        _ => *op == Op::Fma && ty.is_float(),
    }
}

/// Sorts constants last.
fn order(function: &Function, value: Value) -> (bool, bool, Value) {
    (function.constant(value).is_some(), matches!(function[value].op, Op::Lanes(_)), value)
}

/// The first operand of `val`, if that is an `op`.
fn operand_of<'b>(val: Val<'b>, op: &Op) -> Option<Val<'b>> {
    let inst = &val.b.function()[val.value];
    (inst.op == *op).then(|| val.b.val(inst.args[0]))
}

impl<'b> Val<'b> {
    /// `(x, c)` if this is `x op c` for a constant `c`.
    pub(crate) fn with_constant(self, op: Binary) -> Option<(Val<'b>, u64)> {
        self.b.function().with_constant(self.value, op).map(|(x, c)| (self.b.val(x), c))
    }

    fn is_float_constant(self, value: f64) -> bool {
        self.constant() == Some(eval::from_float(self.ty(), value))
    }

    fn is_non_negative(self) -> bool {
        self.b.range(self.value).is_non_negative(self.ty())
    }
}

fn float_binary<'b>(op: Binary, x: Val<'b>, y: Val<'b>) -> Option<Val<'b>> {
    let ty = x.ty();
    let constant = eval::to_float(ty, y.constant()?);
    match op {
        Binary::Mul if constant == 1.0 => Some(x),
        Binary::Sub if y.is_float_constant(0.0) => Some(x),
        Binary::Div => {
            let inverse = eval::to_float(ty, eval::from_float(ty, 1.0 / constant));
            let is_power_of_two = constant.to_bits() << 12 == 0;
            (is_power_of_two && inverse * constant == 1.0).then(|| x * inverse)
        }
        _ => None,
    }
}

fn fma<'b>(x: Val<'b>, y: Val<'b>, z: Val<'b>) -> Option<Val<'b>> {
    y.is_float_constant(1.0).then(|| x + z)
}

fn int_binary<'b>(op: Binary, x: Val<'b>, y: Val<'b>) -> Option<Val<'b>> {
    use Binary::*;
    if let Some(unsigned) = unsigned_twin(op)
        && x.is_non_negative()
        && y.is_non_negative()
    {
        return Some(x.binary(unsigned, y));
    }
    if let (And | Or | Xor, Some(a), Some(b)) = (op, condition_of(x), condition_of(y)) {
        return Some(a.binary(op, b).resize_signed(x.ty()));
    }
    if let Some(constant) = y.constant() {
        return with_constant(op, x, constant);
    }
    let is_negation =
        |x: Val, y: Val| x.with_constant(Xor).is_some_and(|(x, c)| x.value == y.value && c == y.ty().ones());
    match op {
        And | Or | UMin | UMax | SMin | SMax if x.value == y.value => Some(x),
        Sub | Xor if x.value == y.value => Some(x.like(0)),
        And if is_negation(y, x) => Some(x.like(0)),
        Or if is_negation(y, x) => Some(x.like(u64::MAX)),
        // Constant terms move outwards, where they merge and end up in addressing modes.
        Add => match (x.with_constant(Add), y.with_constant(Add)) {
            (Some((x, c)), _) => Some(x + y + c),
            (_, Some((y, c))) => Some(x + y + c),
            _ => None,
        },
        _ => None,
    }
}

/// The `Bool` that an integer of all ones or zero stands for, as TGSI's comparisons give.
fn condition_of(mask: Val<'_>) -> Option<Val<'_>> {
    let all_ones = (mask.ty().is_int() && mask.constant() == Some(mask.ty().ones())).then(|| mask.b.bool(true));
    all_ones.or_else(|| operand_of(mask, &Op::Convert(Convert::SignExtend)).filter(|inner| inner.ty() == Type::Bool))
}

fn unsigned_twin(op: Binary) -> Option<Binary> {
    match op {
        Binary::SDiv => Some(Binary::UDiv),
        Binary::SRem => Some(Binary::URem),
        Binary::SMin => Some(Binary::UMin),
        Binary::SMax => Some(Binary::UMax),
        Binary::AShr => Some(Binary::LShr),
        _ => None,
    }
}

fn with_constant(op: Binary, x: Val<'_>, c: u64) -> Option<Val<'_>> {
    use Binary::*;
    let (ty, range) = (x.ty(), x.b.range(x.value));
    let count = c % u64::from(ty.bits());
    match op {
        Add | Sub | Or | Xor | UMax if c == 0 => Some(x),
        Shl | LShr | AShr if count == 0 => Some(x),
        Mul | UDiv | SDiv if c == 1 => Some(x),
        Mul | UMin if c == 0 => Some(x.like(0)),
        Or if c == ty.ones() => Some(x.like(c)),
        And if range.possible_bits() & c == 0 => Some(x.like(0)),
        And if range.possible_bits() & !c == 0 => Some(x),
        LShr if range.max >> count == 0 => Some(x.like(0)),
        UMin if range.max <= c => Some(x),
        URem if range.max < c => Some(x),
        Sub => Some(x + c.wrapping_neg()),
        Shl => Some(x * (1u64 << count)),
        UDiv if c.is_power_of_two() => Some(x >> c.trailing_zeros()),
        URem if c.is_power_of_two() => Some(x & (c - 1)),
        Or if range.possible_bits() & c == 0 && ty.is_int() => Some(x + c),
        Add | Mul | And | Or | Xor if x.with_constant(op).is_some() => {
            x.with_constant(op).map(|(x, inner)| x.binary(op, x.like(inner).binary(op, c)))
        }
        Mul => x.with_constant(Add).map(|(x, term)| x * c + term.wrapping_mul(c)),
        Xor if ty == Type::Bool => negated_compare(x),
        _ => None,
    }
}

fn negated_compare(x: Val<'_>) -> Option<Val<'_>> {
    let inst = x.b.function()[x.value].clone();
    let Op::Compare(op) = inst.op else { return None };
    let (left, right) = (x.b.val(inst.args[0]), x.b.val(inst.args[1]));
    match op {
        Compare::Eq => Some(left.differs(right)),
        Compare::Ne => Some(left.equals(right)),
        Compare::ULt => Some(left.uge(right)),
        Compare::ULe => Some(left.ugt(right)),
        Compare::SLt => Some(left.sge(right)),
        Compare::SLe => Some(left.sgt(right)),
        Compare::Lt | Compare::Le => None,
    }
}

fn int_compare<'b>(op: Compare, x: Val<'b>, y: Val<'b>) -> Option<Val<'b>> {
    let b = x.b;
    if x.value == y.value {
        return Some(b.bool(matches!(op, Compare::Eq | Compare::ULe | Compare::SLe)));
    }
    let (x_max, y_max) = (b.range(x.value).max, b.range(y.value).max);
    match (op, x.constant(), y.constant()) {
        (Compare::SLt, ..) if x.is_non_negative() && y.is_non_negative() => Some(x.ult(y)),
        (Compare::SLe, ..) if x.is_non_negative() && y.is_non_negative() => Some(x.ule(y)),
        (Compare::ULt | Compare::Ne, _, Some(c)) if x_max < c => Some(b.bool(true)),
        (Compare::Eq, _, Some(c)) if x_max < c => Some(b.bool(false)),
        (Compare::ULe, _, Some(c)) if x_max <= c => Some(b.bool(true)),
        (Compare::ULe, Some(0), _) => Some(b.bool(true)),
        (Compare::ULt, _, Some(0)) => Some(b.bool(false)),
        (Compare::ULt, Some(c), _) if y_max <= c => Some(b.bool(false)),
        (Compare::ULe, Some(c), _) if y_max < c => Some(b.bool(false)),
        (Compare::Eq, _, Some(0)) => condition_of(x).map(|condition| !condition),
        (Compare::Ne, _, Some(0)) if condition_of(x).is_some() => condition_of(x),
        (Compare::Ne, _, Some(0)) => {
            operand_of(x, &Op::Convert(Convert::Resize)).filter(|inner| inner.ty() == Type::Bool)
        }
        _ => None,
    }
}

fn convert(op: Convert, x: Val<'_>, to: Type) -> Option<Val<'_>> {
    if x.ty() == to && matches!(op, Convert::Bitcast | Convert::Resize | Convert::SignExtend | Convert::FloatResize) {
        return Some(x);
    }
    match op {
        Convert::Bitcast => operand_of(x, &Op::Convert(op)).map(|inner| inner.bitcast(to)),
        Convert::Resize => operand_of(x, &Op::Convert(op))
            .filter(|inner| inner.ty().bits() < x.ty().bits())
            .map(|inner| inner.resize(to)),
        Convert::UnsignedToFloat if x.is_non_negative() => Some(x.convert(Convert::SignedToFloat, to)),
        _ => None,
    }
}

fn select<'b>(condition: Val<'b>, x: Val<'b>, y: Val<'b>) -> Option<Val<'b>> {
    if let Some(bit) = condition.constant() {
        return Some(if bit != 0 { x } else { y });
    }
    if let Some((inverse, _)) = condition.with_constant(Binary::Xor) {
        return Some(inverse.select(y, x));
    }
    match (x.constant(), y.constant()) {
        _ if x.value == y.value => Some(x),
        _ if x.ty() != Type::Bool => None,
        (Some(1), _) => Some(condition | y),
        (Some(_), _) => Some(!condition & y),
        (_, Some(0)) => Some(condition & x),
        (_, Some(_)) => Some(!condition | x),
        _ => None,
    }
}

fn read_lane<'b>(x: Val<'b>, lane: Val<'b>) -> Option<Val<'b>> {
    let b = x.b;
    if x.constant().is_some() {
        return Some(x);
    }
    let function = b.function();
    let source = |at: u32| Some(lane_constant(&function, lane.value, at)? as u32 % function.width);
    if (0..function.width).all(|at| source(at) == Some(at)) {
        return Some(x);
    }
    lane_constant(&function, x.value, 0)?;
    let picked = (0..function.width).map(|at| lane_constant(&function, x.value, source(at)?)).collect::<Option<_>>()?;
    drop(function);
    Some(b.emit(Op::Lanes(picked), x.ty(), &[]))
}
