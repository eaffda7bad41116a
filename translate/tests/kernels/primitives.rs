//! Every arithmetic primitive gives the bits that the constant folder does, as a vector and as a scalar.

use scoria_translate::Type::{self, *};
use scoria_translate::ir::{Op, eval};
use scoria_translate::{Binary, Compare, Convert, Unary, Val, Vals};

use crate::{CPUS, WIDTH, run};

const INTEGERS: [Type; 4] = [I8, I16, I32, I64];
const FLOATS: [Type; 3] = [F16, F32, F64];

/// Operands for each trial of an operation.
const TRIALS: usize = 1024;

struct Case {
    op: Op,
    operands: usize,
    from: Type,
    to: Type,
}

fn cases(ops: impl IntoIterator<Item = Op>, operands: usize, from: &[Type], to: Option<&[Type]>) -> Vec<Case> {
    let mut cases = Vec::new();
    for op in ops {
        for &from in from {
            cases.extend(to.unwrap_or(&[from]).iter().map(|&to| Case { op: op.clone(), operands, from, to }));
        }
    }
    cases
}

/// Mostly numbers at which behaviour changes: powers of two and their neighbours, halves, and special floats.
fn operand(random: &mut fastrand::Rng, ty: Type) -> u64 {
    let bits = match (random.u32(..4), ty.is_float()) {
        (0, _) => random.u64(..),
        (1, false) => random.i64(-70..70) as u64,
        (_, false) => (1u64 << random.u32(..ty.bits())).wrapping_add_signed(random.i64(-1..=1)),
        (1, true) => eval::from_float(ty, f64::from(random.i32(-20..20)) / 2.0),
        (2, true) => {
            eval::from_float(ty, f64::from(random.i32(-30..66)).exp2()).wrapping_add_signed(random.i64(-1..=1))
        }
        (_, true) => {
            eval::from_float(ty, random.choice([0.0, 1e-40, 1e-310, f64::INFINITY, f64::NAN, 65520.0]).unwrap())
        }
    };
    let sign = u64::from(ty.is_float() && random.bool()) << (ty.bits() - 1);
    (bits ^ sign) & ty.ones()
}

/// Each trial is a row of eight-byte cells: three operands, then the result as a vector and as a scalar.
fn check(cases: Vec<Case>) {
    let mut random = fastrand::Rng::with_seed(1);
    let trial = |case: &Case, random: &mut _| {
        [operand(random, case.from), operand(random, case.from), operand(random, case.from), 0, 0]
    };
    let rows: Vec<[u64; 5]> = (0..cases.len() * TRIALS).map(|row| trial(&cases[row / TRIALS], &mut random)).collect();
    let mut faults = Vec::new();
    for cpu in CPUS {
        let results = run(cpu, &rows, |b, cells| {
            for (index, case) in cases.iter().enumerate() {
                for (column, lane, step) in [(3, b.lane(), WIDTH), (4, b.u32(0), 1)] {
                    b.for_range(b.u32((index * TRIALS) as u32), (index + 1) * TRIALS, step, |first| {
                        let cell = |column: usize| (first + lane) * size_of::<[u64; 5]>() + column * 8;
                        let args: Vals = (0..case.operands).map(|column| cells.load(case.from, cell(column))).collect();
                        let result = Val::to_bits(b.emit(case.op.clone(), case.to, &args));
                        cells.store(cell(column), &[result.resize(I64)]);
                    });
                }
            }
        });
        for (Case { op, operands, from, to }, rows) in cases.iter().zip(results.chunks(TRIALS)) {
            let canonical = |bits| (!to.is_float() || !eval::to_float(*to, bits).is_nan()).then_some(bits);
            faults.extend(rows.iter().find_map(|row| {
                let wanted = eval::arithmetic(op, *to, *from, &row[..*operands]).unwrap();
                let differs = row[3..].iter().any(|&found| canonical(found) != canonical(wanted));
                differs.then(|| format!("{cpu}: {op:?} from {from:?} to {to:?}: {row:x?} should end in {wanted:x}"))
            }));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn integer_operations() {
    use Binary::*;
    let binary = [
        Add, Sub, Mul, UDiv, SDiv, URem, SRem, UMulHigh, SMulHigh, UMin, UMax, SMin, SMax, And, Or, Xor, Shl, LShr,
        AShr,
    ];
    check(cases(binary.map(Op::Binary), 2, &INTEGERS, None));
    let pairs = [AddPairs, SubPairs, MulPairs, MulHighPairs, MulRoundPairs, ShrPairs, DotPairs];
    check(cases(pairs.map(Op::Binary), 2, &[I32], None));
    let unary = [Unary::PopCount, Unary::LeadingZeros, Unary::TrailingZeros, Unary::ReverseBits];
    check(cases(unary.map(Op::Unary), 1, &INTEGERS, None));
}

#[test]
fn float_operations() {
    use {Binary::*, Unary::*};
    check(cases([Neg, Abs, Sqrt, Floor, Ceil, Trunc, Round].map(Op::Unary), 1, &FLOATS, None));
    check(cases([Add, Sub, Mul, Div, Min, Max].map(Op::Binary), 2, &FLOATS, None));
    check(cases([Op::Fma], 3, &FLOATS, None));
}

#[test]
fn comparisons() {
    use Compare::*;
    check(cases([Eq, Ne, ULt, ULe, SLt, SLe].map(Op::Compare), 2, &INTEGERS, Some(&[Bool])));
    check(cases([Eq, Ne, Lt, Le].map(Op::Compare), 2, &FLOATS, Some(&[Bool])));
}

#[test]
fn conversions() {
    use Convert::*;
    check(cases([FloatToSigned, FloatToUnsigned].map(Op::Convert), 1, &FLOATS, Some(&INTEGERS)));
    check(cases([SignedToFloat, UnsignedToFloat].map(Op::Convert), 1, &INTEGERS, Some(&FLOATS)));
    check(cases([Op::Convert(FloatResize)], 1, &FLOATS, Some(&FLOATS)));
    check(cases([Op::Convert(RoundToSigned)], 1, &[F32], Some(&[I32])));
    check(cases([Op::Convert(Resize)], 1, &INTEGERS, Some(&INTEGERS)));
    check(cases([Op::Convert(SignExtend)], 1, &[I8, I16], Some(&[I32, I64])));
}
