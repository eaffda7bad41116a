//! Arithmetic opcodes, and the ways of naming their operands.
//!
//! Each line of `arithmetic.txt` is an opcode with an optional mask, its sources after `|`, and its result after `=`.
//! A number is a float if it looks like one, a double with `d`, a 64-bit integer with `L`, and inexact after `~`.

use scoria_driver::Stage;
use scoria_driver::tgsi::Resource;

use crate::run::{arguments, bind, compute, compute_with};

/// The words of a number, each with whether it is a float.
fn words(text: &str) -> Vec<(u32, bool)> {
    let halves = |bits: u64| vec![(bits as u32, false), ((bits >> 32) as u32, false)];
    let (sign, digits) = text.strip_prefix('-').map_or((1, text), |digits| (-1, digits));
    if let Some(hex) = digits.strip_prefix("0x") {
        vec![((sign * i64::from_str_radix(hex, 16).unwrap()) as u32, false)]
    } else if let Some(double) = text.strip_suffix('d') {
        halves(double.parse::<f64>().unwrap().to_bits())
    } else if let Some(long) = text.strip_suffix('L') {
        halves(long.parse::<i64>().unwrap() as u64)
    } else if let Ok(integer) = text.parse::<i64>() {
        vec![(integer as u32, false)]
    } else {
        vec![(text.trim_start_matches('~').parse::<f32>().unwrap().to_bits(), true)]
    }
}

fn holds(line: &str) -> bool {
    let (instruction, result) = line.split_once(" = ").unwrap();
    let mut parts = instruction.split(" | ");
    let opcode = parts.next().unwrap();
    let (opcode, mask) = opcode.split_once('.').unwrap_or((opcode, "xyzw"));
    let sources: Vec<u32> = parts.flat_map(str::split_whitespace).flat_map(words).map(|(word, _)| word).collect();
    // Each of two invocations reads a copy of its own, so that the code is for vectors.
    let mut arguments = arguments();
    bind(&mut arguments, Stage::Compute, Resource::Constants, 0, &[&sources[..], &sources].concat());
    let count = sources.len() / 4;
    let operands: String = (0..count).map(|number| format!(", CONST[0][ADDR[0].x+{number}]")).collect();
    let body = format!("IMM UINT32 {{{count}}}  UMUL ADDR[0].x, SV[0].x, IMM[0].x  {opcode} TEMP[0].{mask}{operands}");
    let expected = result.split_whitespace().flat_map(|text| words(text).into_iter().map(move |word| (text, word)));
    let matches = |((text, (bits, is_float)), found): ((&str, (u32, bool)), u32)| {
        let [wanted, value] = [bits, found].map(f32::from_bits);
        let is_near = text.starts_with('~') && (wanted - value).abs() <= 1e-5 * wanted.abs();
        bits == found || is_near || (is_float && wanted.is_nan() && value.is_nan())
    };
    assert_eq!(expected.clone().count(), 4, "{line}");
    compute_with(arguments, 2, &body).into_iter().all(|found| expected.clone().zip(found).all(matches))
}

#[test]
fn opcodes_give_the_values_in_the_table() {
    let lines = include_str!("arithmetic.txt").lines().filter(|line| !line.is_empty());
    assert_eq!(lines.filter(|line| !holds(line)).collect::<Vec<_>>(), [""; 0]);
}

fn once(body: &str) -> [u32; 4] {
    compute_with(arguments(), 1, body)[0]
}

#[test]
fn modifiers_follow_the_type_of_the_operand() {
    let floats = "IMM FLT32 {1, -2, 3, -4}";
    assert_eq!(once(&format!("{floats} MOV TEMP[0], -|IMM[0].wzyx|")).map(f32::from_bits), [-4.0, -3.0, -2.0, -1.0]);
    assert_eq!(once("IMM INT32 {1, -2, 3, -4} UADD TEMP[0], |IMM[0]|, -IMM[0].xxzz"), [0, 1, 0, 1]);
    let doubles = once("IMM FLT64 {1.5, -2}  DADD TEMP[0], -IMM[0], |IMM[0].zwzw|");
    assert_eq!(bytemuck::cast::<_, [f64; 2]>(doubles), [0.5, 4.0]);
}

#[test]
fn sources_are_read_before_the_destination_is_written() {
    assert_eq!(once("IMM UINT32 {1, 2, 3, 4}  MOV TEMP[0], IMM[0]  MOV TEMP[0].xyz, TEMP[0].zxyy"), [3, 1, 2, 4]);
}

#[test]
fn immediates_are_decimal_or_hexadecimal() {
    assert_eq!(
        once("IMM FLT32 {0x3f800000, -2.5e-1, inf, 3}  MOV TEMP[0], IMM[0]"),
        [1.0, -0.25, f32::INFINITY, 3.0].map(f32::to_bits)
    );
    assert_eq!(once("IMM[0] UINT32 {4294967295, 0xAb}  MOV TEMP[0], IMM[0]"), [u32::MAX, 0xab, 0, 0]);
    assert_eq!(once("IMM[0] INT64 {-2, 0x100000003}  MOV TEMP[0], IMM[0]"), [u32::MAX - 1, u32::MAX, 3, 1]);
}

#[test]
fn a_double_splits_into_two_destinations() {
    let [low, high, exponent, _] = once("IMM FLT64 {-12}  DFRACEXP TEMP[0].xy, TEMP[0].z, IMM[0]");
    assert_eq!((bytemuck::cast::<_, f64>([low, high]), exponent), (-0.75, 4));
}

#[test]
fn zero_wins_only_under_legacy_rules() {
    let product = "IMM FLT32 {0, inf, 2, 3}  MAD TEMP[0], IMM[0], IMM[0].yxwz, IMM[0].z";
    assert_eq!(once(&format!("PROPERTY LEGACY_MATH_RULES 1 {product}")).map(f32::from_bits), [2.0, 2.0, 8.0, 8.0]);
    assert!(f32::from_bits(once(product)[0]).is_nan());
}

#[test]
fn masks_from_comparisons_combine() {
    let body = "IMM UINT32 {1, 4, 3, 0}  USGE TEMP[1].x, SV[0].x, IMM[0].x  USLT TEMP[1].y, SV[0].x, IMM[0].y
        USEQ TEMP[1].z, SV[0].x, IMM[0].z  AND TEMP[2].x, TEMP[1].x, TEMP[1].y  XOR TEMP[2].x, TEMP[2].x, TEMP[1].z
        NOT TEMP[2].x, TEMP[2].x  USEQ TEMP[2].x, TEMP[2].x, IMM[0].w  UCMP TEMP[0].x, TEMP[2].x, IMM[0].y, IMM[0].w";
    assert_eq!(compute(5, body), [0, 4, 4, 0, 0]);
}

#[test]
fn an_address_stays_in_its_array() {
    let body = "DCL TEMP[10..12], ARRAY(1)  DCL TEMP[13..20], ARRAY(2)  IMM UINT32 {10, 11, 12, 99}
        MOV TEMP[10], IMM[0].x  MOV TEMP[11], IMM[0].y  MOV TEMP[12], IMM[0].z  MOV TEMP[13], IMM[0].w
        UARL ADDR[0].y, SV[0].x  MOV TEMP[ADDR[0].y+14](2).x, SV[0].x
        UADD TEMP[0].x, TEMP[ADDR[0].y+10](1).x, TEMP[16].x";
    assert_eq!(compute(5, body), [10, 11, 14, 12, 12]);
}

#[test]
fn an_address_without_an_array_ranges_over_the_file() {
    let body = "IMM UINT32 {5}  IMM UINT32 {6}  IMM UINT32 {7}  DCL TEMP[9]  DCL TEMP[10]
        MOV TEMP[9], IMM[2]  MOV TEMP[10], IMM[0]  UADD ADDR[0].x, SV[0].x, IMM[0].x
        UMUL TEMP[0].x, IMM[ADDR[0].x-5].x, TEMP[ADDR[0].x+4].x";
    assert_eq!(compute(2, body), [35, 30]);
}

#[test]
fn constants_are_indexed_in_both_dimensions_and_are_zero_beyond() {
    let mut arguments = arguments();
    bind(&mut arguments, Stage::Compute, Resource::Constants, 0, &[1u32, 2, 3]);
    bind(&mut arguments, Stage::Compute, Resource::Constants, 1, &[10u32, 0, 0, 0, 11, 0, 0, 0]);
    bind(&mut arguments, Stage::Compute, Resource::Constants, 2, &[20u32, 0, 0, 0, 21, 0, 0, 0]);
    let body = "DCL CONST[0]  DCL CONST[1][0..1]  UARL ADDR[0].x, SV[0].x
        MOV TEMP[0].x, CONST[0].z  MOV TEMP[0].y, CONST[1][ADDR[0].x].x  MOV TEMP[0].z, CONST[ADDR[0].x+1][1].x";
    assert_eq!(compute_with(arguments, 3, body), [[3, 10, 11, 0], [3, 11, 21, 0], [3, 0, 0, 0]]);
}

#[test]
fn lanes_vote_and_read_each_other() {
    let vote = |opcode: &str, source: &str| {
        compute(4, &format!("IMM UINT32 {{0, 1, 2, 7}}  UADD TEMP[1], SV[0].x, IMM[0]  {opcode} TEMP[0].x, {source}"))
    };
    for (opcode, source, expected) in [
        ("VOTE_ANY", "TEMP[1].x", u32::MAX),
        ("VOTE_ANY", "IMM[0].x", 0),
        ("VOTE_ALL", "TEMP[1].x", 0),
        ("VOTE_ALL", "TEMP[1].y", u32::MAX),
        ("VOTE_EQ", "TEMP[1].y", 0),
        ("VOTE_EQ", "IMM[0].w", u32::MAX),
        ("BALLOT", "TEMP[1].x", 0b1110),
        ("READ_FIRST", "TEMP[1].w", 7),
        ("READ_INVOC", "TEMP[1].w, IMM[0].z", 9),
    ] {
        assert_eq!(vote(opcode, source), [expected; 4], "{opcode} {source}");
    }
}
