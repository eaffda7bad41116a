//! What each arithmetic opcode computes. A `Bool` result is stored as all ones or zero.

use std::iter::zip;

use smallvec::smallvec;

use super::arithmetic::Formula::{Four, One, Three, Two, Vector};
use super::arithmetic::{Family, Formula, Layout};
use crate::Type::{F32, F64, I32, I64};
use crate::math::{self, packing, vector};
use crate::{Binary, Convert, Type, Unary, Val, Vals};

type Formulas = &'static [(&'static str, Formula)];

const fn family(layout: Layout, sources: &'static [Type], formulas: Formulas) -> Family {
    Family { layout, sources, formulas }
}

pub(super) static FAMILIES: [Family; 18] = [
    family(Layout::Channels, &[F32], FLOATS),
    family(Layout::Channels, &[I32], INTEGERS),
    family(Layout::Channels, &[F32, I32], &[("LDEXP", Two(math::scale_exponent))]),
    family(Layout::Channels, &[I32, F32], &[("UCMP", Three(|c, a, b| c.differs(0).select(a.to_bits(), b.to_bits())))]),
    family(Layout::Replicated, &[F32], SCALAR_FLOATS),
    family(Layout::Replicated, &[I32], VOTES),
    family(Layout::Channels, &[F32], FLOAT_VECTORS),
    family(Layout::Channels, &[I32], INTEGER_VECTORS),
    family(Layout::Pairs, &[F64], DOUBLES),
    family(Layout::Pairs, &[I64], LONGS),
    family(Layout::Pairs, &[I64, I32], LONG_SHIFTS),
    family(Layout::Pairs, &[F32], WIDENED_FLOATS),
    family(Layout::Pairs, &[I32], WIDENED_INTEGERS),
    family(Layout::SpacedPairs, &[F64, I32], &[("DLDEXP", Two(math::scale_exponent))]),
    family(Layout::SpacedPairs, &[F64], DOUBLE_TESTS),
    family(Layout::SpacedPairs, &[I64], LONG_TESTS),
    family(Layout::Narrowed, &[F64], NARROWED_DOUBLES),
    family(Layout::Narrowed, &[I64], NARROWED_LONGS),
];

const FLOATS: Formulas = &[
    ("MOV", One(|x| x)),
    ("ADD", Two(|a, b| a + b)),
    ("MUL", Two(|a, b| a * b)),
    ("DIV", Two(|a, b| a / b)),
    ("MAD", Three(|a, b, c| a.mul_add(b, c))),
    ("FMA", Three(|a, b, c| a.mul_add(b, c))),
    ("LRP", Three(|weight, to, from| math::mix(from, to, weight))),
    ("MIN", Two(|a, b| a.min(b))),
    ("MAX", Two(|a, b| a.max(b))),
    ("FRC", One(math::fract)),
    ("FLR", One(|x| x.floor())),
    ("CEIL", One(|x| x.ceil())),
    ("TRUNC", One(|x| x.trunc())),
    ("ROUND", One(|x| x.round())),
    ("SSG", One(math::sign)),
    ("CMP", Three(|c, a, b| c.lt(0.0).select(a, b))),
    ("SEQ", Two(|a, b| one_if(a.equals(b)))),
    ("SNE", Two(|a, b| one_if(a.differs(b)))),
    ("SLT", Two(|a, b| one_if(a.lt(b)))),
    ("SLE", Two(|a, b| one_if(a.le(b)))),
    ("SGT", Two(|a, b| one_if(a.gt(b)))),
    ("SGE", Two(|a, b| one_if(a.ge(b)))),
    ("FSEQ", Two(|a, b| a.equals(b))),
    ("FSNE", Two(|a, b| a.differs(b))),
    ("FSLT", Two(|a, b| a.lt(b))),
    ("FSGE", Two(|a, b| a.ge(b))),
    ("F2I", One(|x| x.to_i32())),
    ("F2U", One(|x| x.convert(Convert::FloatToUnsigned, I32))),
    ("ARL", One(|x| x.floor().to_i32())),
    ("ARR", One(|x| x.round_to_i32())),
    ("DDX", One(|x| x.derivative(0, true))),
    ("DDY", One(|x| x.derivative(1, true))),
    ("DDX_FINE", One(|x| x.derivative(0, true))),
    ("DDY_FINE", One(|x| x.derivative(1, true))),
];

const INTEGERS: Formulas = &[
    ("UARL", One(|x| x)),
    ("UADD", Two(|a, b| a + b)),
    ("UMUL", Two(|a, b| a * b)),
    ("UMAD", Three(|a, b, c| a * b + c)),
    ("IMUL_HI", Two(|a, b| a.binary(Binary::SMulHigh, b))),
    ("UMUL_HI", Two(|a, b| a.binary(Binary::UMulHigh, b))),
    ("IDIV", Two(|a, b| a.sdiv(b))),
    ("MOD", Two(|a, b| a.srem(b))),
    ("UDIV", Two(quotient)),
    ("UMOD", Two(remainder)),
    ("INEG", One(|x| -x)),
    ("IABS", One(math::signed_abs)),
    ("ISSG", One(math::signed_sign)),
    ("IMIN", Two(|a, b| a.smin(b))),
    ("IMAX", Two(|a, b| a.smax(b))),
    ("UMIN", Two(|a, b| a.umin(b))),
    ("UMAX", Two(|a, b| a.umax(b))),
    ("NOT", One(|x| !x)),
    ("AND", Two(|a, b| a & b)),
    ("OR", Two(|a, b| a | b)),
    ("XOR", Two(|a, b| a ^ b)),
    ("SHL", Two(|a, b| a << b)),
    ("ISHR", Two(|a, b| a.sar(b))),
    ("USHR", Two(|a, b| a >> b)),
    ("USEQ", Two(|a, b| a.equals(b))),
    ("USNE", Two(|a, b| a.differs(b))),
    ("ISLT", Two(|a, b| a.slt(b))),
    ("ISGE", Two(|a, b| a.sge(b))),
    ("USLT", Two(|a, b| a.ult(b))),
    ("USGE", Two(|a, b| a.uge(b))),
    ("I2F", One(|x| x.to_f32())),
    ("U2F", One(|x| x.convert(Convert::UnsignedToFloat, F32))),
    ("IBFE", Three(math::extract_signed_bits)),
    ("UBFE", Three(math::extract_bits)),
    ("BFI", Four(math::insert_bits)),
    ("BREV", One(|x| x.unary(Unary::ReverseBits))),
    ("POPC", One(|x| x.count_ones())),
    ("LSB", One(math::lowest_bit)),
    ("IMSB", One(math::highest_signed_bit)),
    ("UMSB", One(math::highest_bit)),
    ("READ_FIRST", One(|x| x.read_first())),
];

const SCALAR_FLOATS: Formulas = &[
    ("RCP", One(|x| 1.0 / x)),
    ("RSQ", One(math::inverse_sqrt)),
    ("SQRT", One(|x| x.sqrt())),
    ("EX2", One(math::exp2)),
    ("LG2", One(math::log2)),
    ("POW", Two(math::pow)),
    ("SIN", One(math::sin)),
    ("COS", One(math::cos)),
];

const VOTES: Formulas = &[
    ("VOTE_ANY", One(|x| x.differs(0).any())),
    ("VOTE_ALL", One(|x| x.differs(0).all())),
    ("VOTE_EQ", One(|x| x.equals(x.read_first()).all())),
];

const FLOAT_VECTORS: Formulas = &[
    ("DP2", Vector(2, 2, dot)),
    ("DP3", Vector(2, 3, dot)),
    ("DP4", Vector(2, 4, dot)),
    ("DST", Vector(2, 4, |v| smallvec![v[0][0].like(1), v[0][1] * v[1][1], v[0][2], v[1][3]])),
    ("LIT", Vector(1, 4, |v| lighting(v[0][0], v[0][1], v[0][3]))),
    ("EXP", Vector(1, 1, |v| exponential_parts(v[0][0]))),
    ("LOG", Vector(1, 1, |v| logarithm_parts(v[0][0].abs()))),
    ("PK2H", Vector(1, 2, |v| smallvec![packing::pack_halves(v[0][0], v[0][1])])),
    ("PK2US", Vector(1, 2, |v| smallvec![packing::pack_normalized(&v[0], false)])),
    ("PK4B", Vector(1, 4, |v| smallvec![packing::pack_normalized(&v[0], true)])),
    ("PK4UB", Vector(1, 4, |v| smallvec![packing::pack_normalized(&v[0], false)])),
];

const INTEGER_VECTORS: Formulas = &[
    ("UP2H", Vector(1, 1, |v| packing::unpack_halves(v[0][0]))),
    ("UP2US", Vector(1, 1, |v| packing::unpack_normalized(v[0][0], 2, false))),
    ("UP4B", Vector(1, 1, |v| packing::unpack_normalized(v[0][0], 4, true))),
    ("UP4UB", Vector(1, 1, |v| packing::unpack_normalized(v[0][0], 4, false))),
    ("BALLOT", Vector(1, 1, |v| packing::reinterpret(&[v[0][0].differs(0).ballot()], I32))),
    ("READ_INVOC", Vector(2, 4, |v| v[0].iter().map(|value| value.read_lane(v[1][0])).collect())),
];

const DOUBLES: Formulas = &[
    ("DABS", One(|x| x.abs())),
    ("DNEG", One(|x| -x)),
    ("DADD", Two(|a, b| a + b)),
    ("DMUL", Two(|a, b| a * b)),
    ("DDIV", Two(|a, b| a / b)),
    ("DMAD", Three(|a, b, c| a.mul_add(b, c))),
    ("DFMA", Three(|a, b, c| a.mul_add(b, c))),
    ("DMIN", Two(|a, b| a.min(b))),
    ("DMAX", Two(|a, b| a.max(b))),
    ("DRCP", One(|x| 1.0 / x)),
    ("DSQRT", One(|x| x.sqrt())),
    ("DRSQ", One(|x| 1.0 / x.sqrt())),
    ("DFRAC", One(math::fract)),
    ("DFLR", One(|x| x.floor())),
    ("DCEIL", One(|x| x.ceil())),
    ("DTRUNC", One(|x| x.trunc())),
    ("DROUND", One(|x| x.round())),
    ("DSSG", One(math::sign)),
    ("D2I64", One(|x| x.convert(Convert::FloatToSigned, I64))),
    ("D2U64", One(|x| x.convert(Convert::FloatToUnsigned, I64))),
];

const LONGS: Formulas = &[
    ("I64ABS", One(math::signed_abs)),
    ("I64NEG", One(|x| -x)),
    ("I64SSG", One(math::signed_sign)),
    ("U64ADD", Two(|a, b| a + b)),
    ("U64MUL", Two(|a, b| a * b)),
    ("I64DIV", Two(|a, b| a.sdiv(b))),
    ("I64MOD", Two(|a, b| a.srem(b))),
    ("U64DIV", Two(quotient)),
    ("U64MOD", Two(remainder)),
    ("I64MIN", Two(|a, b| a.smin(b))),
    ("I64MAX", Two(|a, b| a.smax(b))),
    ("U64MIN", Two(|a, b| a.umin(b))),
    ("U64MAX", Two(|a, b| a.umax(b))),
    ("I642D", One(|x| x.convert(Convert::SignedToFloat, F64))),
    ("U642D", One(|x| x.convert(Convert::UnsignedToFloat, F64))),
];

const LONG_SHIFTS: Formulas = &[
    ("U64SHL", Two(|x, count| x << count.resize(I64))),
    ("I64SHR", Two(|x, count| x.sar(count.resize(I64)))),
    ("U64SHR", Two(|x, count| x >> count.resize(I64))),
];

const WIDENED_FLOATS: Formulas = &[
    ("F2D", One(|x| math::resize_float(x, F64))),
    ("F2I64", One(|x| x.convert(Convert::FloatToSigned, I64))),
    ("F2U64", One(|x| x.convert(Convert::FloatToUnsigned, I64))),
];

const WIDENED_INTEGERS: Formulas = &[
    ("I2D", One(|x| x.convert(Convert::SignedToFloat, F64))),
    ("U2D", One(|x| x.convert(Convert::UnsignedToFloat, F64))),
    ("I2I64", One(|x| x.resize_signed(I64))),
    ("U2I64", One(|x| x.resize(I64))),
];

const DOUBLE_TESTS: Formulas = &[
    ("DSEQ", Two(|a, b| a.equals(b))),
    ("DSNE", Two(|a, b| a.differs(b))),
    ("DSLT", Two(|a, b| a.lt(b))),
    ("DSGE", Two(|a, b| a.ge(b))),
];

const LONG_TESTS: Formulas = &[
    ("U64SEQ", Two(|a, b| a.equals(b))),
    ("U64SNE", Two(|a, b| a.differs(b))),
    ("I64SLT", Two(|a, b| a.slt(b))),
    ("I64SGE", Two(|a, b| a.sge(b))),
    ("U64SLT", Two(|a, b| a.ult(b))),
    ("U64SGE", Two(|a, b| a.uge(b))),
];

const NARROWED_DOUBLES: Formulas = &[
    ("D2F", One(|x| math::resize_float(x, F32))),
    ("D2I", One(|x| x.to_i32())),
    ("D2U", One(|x| x.convert(Convert::FloatToUnsigned, I32))),
];

const NARROWED_LONGS: Formulas = &[
    ("I642F", One(|x| x.convert(Convert::SignedToFloat, F32))),
    ("U642F", One(|x| x.convert(Convert::UnsignedToFloat, F32))),
];

/// The opcodes whose first two sources are factors, which `LEGACY_MATH_RULES` is about.
pub(super) const PRODUCTS: [&str; 6] = ["MUL", "MAD", "FMA", "DP2", "DP3", "DP4"];

/// Makes both factors of a product zero if either is.
pub(super) fn let_zero_win<'b>(left: &mut [Val<'b>], right: &mut [Val<'b>]) {
    for (a, b) in zip(left, right) {
        let is_zero = a.equals(0.0) | b.equals(0.0);
        (*a, *b) = (is_zero.select(a.like(0), *a), is_zero.select(b.like(0), *b));
    }
}

fn one_if(condition: Val<'_>) -> Val<'_> {
    condition.select(condition.b.f32(1.0), 0.0)
}

fn quotient<'b>(a: Val<'b>, b: Val<'b>) -> Val<'b> {
    b.equals(0).select(a.like(-1), a.udiv(b))
}

fn remainder<'b>(a: Val<'b>, b: Val<'b>) -> Val<'b> {
    b.equals(0).select(a.like(-1), a.urem(b))
}

fn dot<'b>(sources: &[Vals<'b>]) -> Vals<'b> {
    smallvec![vector::dot(&sources[0], &sources[1])]
}

fn lighting<'b>(diffuse: Val<'b>, specular: Val<'b>, shininess: Val<'b>) -> Vals<'b> {
    let one = diffuse.like(1);
    let highlight = shininess.equals(0.0).select(one, math::pow(specular.max(0.0), shininess.clamp(-128.0, 128.0)));
    smallvec![one, diffuse.max(0.0), diffuse.gt(0.0).select(highlight, 0.0), one]
}

fn exponential_parts(x: Val<'_>) -> Vals<'_> {
    smallvec![math::exp2(x.floor()), math::fract(x), math::exp2(x), x.like(1)]
}

fn logarithm_parts(x: Val<'_>) -> Vals<'_> {
    let [significand, exponent] = math::split_exponent(x);
    let whole = x.equals(0.0).select(x.like(f64::NEG_INFINITY), (exponent - 1).to_f32());
    smallvec![whole, significand * 2.0, math::log2(x), x.like(1)]
}
