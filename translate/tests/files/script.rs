//! The directives of a test file. Each is a comment that starts with `//!` or `;!`.
//!
//! | Directive | Meaning |
//! | --- | --- |
//! | `groups X Y Z` | The workgroups to run; one unless told |
//! | `width N` | The subgroup size; 16 unless told |
//! | `spec ID VALUE` | A specialisation constant |
//! | `push VALUES` | Appends to the push constants |
//! | `address BINDING` | Appends a buffer's address to the push constants, after any values |
//! | `buffer BINDING VALUES` | Appends to a buffer. One that is only expected starts as zeros |
//! | `expect BINDING VALUES` | Appends to what the buffer must hold afterwards |
//! | `uses TEXT`, `lacks TEXT` | Whether this is in the debug form of the shader's intrinsics and modes |
//! | `error TEXT` | Translating or compiling must fail, with this in its message |
//!
//! Among values, a type (`u8`, `u16`, `u32`, `u64`, `f16`, `f32`, `f64`) holds for the rest of the line, and `u32`
//! until then. Integers may be negative or hexadecimal. `A..B` counts up to before `B`, `V*N` repeats, and `~E`
//! allows the floats after it an error of `E`, relative for those above one.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use scoria_translate::ir::eval::{from_float, to_float};
use scoria_translate::{Shader, Stage, Type};

const TYPES: [(&str, Type); 7] = [
    ("u8", Type::I8),
    ("u16", Type::I16),
    ("u32", Type::I32),
    ("u64", Type::I64),
    ("f16", Type::F16),
    ("f32", Type::F32),
    ("f64", Type::F64),
];

#[derive(Clone, Copy)]
struct Number {
    ty: Type,
    bits: u64,
    tolerance: f64,
}

/// The bytes of each binding.
pub type Buffers = BTreeMap<u32, Vec<u8>>;

pub struct Script {
    pub stage: Stage,
    pub groups: [u32; 3],
    pub width: u32,
    pub specialization: Vec<(u32, u64)>,
    pub push_constants: Vec<u8>,
    pub addresses: Vec<u32>,
    pub buffers: Buffers,
    pub error: Option<String>,
    expected: BTreeMap<u32, Vec<Number>>,
    /// Texts, and whether each is to be found.
    intrinsics: Vec<(String, bool)>,
}

impl Script {
    pub fn parse(stage: Stage, text: &str) -> Result<Self> {
        let mut script = Self {
            stage,
            groups: [1; 3],
            width: 16,
            specialization: Vec::new(),
            push_constants: Vec::new(),
            addresses: Vec::new(),
            buffers: Buffers::new(),
            error: None,
            expected: BTreeMap::new(),
            intrinsics: Vec::new(),
        };
        for line in text.lines().filter_map(|line| line.strip_prefix("//!").or(line.strip_prefix(";!"))) {
            match &line.split_whitespace().collect::<Vec<_>>()[..] {
                ["groups", x, y, z] => script.groups = [x.parse()?, y.parse()?, z.parse()?],
                ["width", width] => script.width = width.parse()?,
                ["spec", id, value @ ..] => script.specialization.push((id.parse()?, numbers(value)?[0].bits)),
                ["push", values @ ..] => script.push_constants.extend(bytes(&numbers(values)?)),
                ["address", binding] => script.addresses.push(binding.parse()?),
                ["buffer", binding, values @ ..] => {
                    script.buffers.entry(binding.parse()?).or_default().extend(bytes(&numbers(values)?))
                }
                ["expect", binding, values @ ..] => {
                    script.expected.entry(binding.parse()?).or_default().extend(numbers(values)?)
                }
                [verb @ ("uses" | "lacks"), text @ ..] => script.intrinsics.push((text.join(" "), *verb == "uses")),
                ["error", text @ ..] => script.error = Some(text.join(" ")),
                _ => bail!("unknown directive `{line}`"),
            }
        }
        ensure!(script.error.is_some() || !script.expected.is_empty(), "the file expects nothing");
        for (&binding, expected) in &script.expected {
            script.buffers.entry(binding).or_insert_with(|| vec![0; bytes(expected).len()]);
        }
        Ok(script)
    }

    pub fn check(&self, shader: &Shader, buffers: &Buffers) -> Result<()> {
        let interface = format!("{:?} {:?}", shader.intrinsics(), shader.modes);
        for (text, is_wanted) in &self.intrinsics {
            ensure!(interface.contains(text) == *is_wanted, "`{text}` is missing from or unwanted in {interface}");
        }
        let mut faults = Vec::new();
        for (binding, expected) in &self.expected {
            let mut found = buffers[binding].iter();
            for (index, wanted) in expected.iter().enumerate() {
                let bits = (0..wanted.ty.bytes()).zip(&mut found).map(|(at, &byte)| u64::from(byte) << (8 * at)).sum();
                let found = Number { bits, ..*wanted };
                if !wanted.admits(found) {
                    faults.push(format!("buffer {binding}, value {index}: expected {wanted}, found {found}"));
                }
            }
        }
        ensure!(faults.is_empty(), "{} values differ:\n{}", faults.len(), faults[..faults.len().min(12)].join("\n"));
        Ok(())
    }
}

impl Number {
    fn admits(self, found: Self) -> bool {
        if !self.ty.is_float() {
            return self.bits == found.bits;
        }
        let (wanted, found) = (to_float(self.ty, self.bits), to_float(self.ty, found.bits));
        wanted == found
            || (wanted.is_nan() && found.is_nan())
            || (wanted - found).abs() < self.tolerance * wanted.abs().max(1.0)
    }
}

impl std::fmt::Display for Number {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        if self.ty.is_float() {
            write!(f, "{}", to_float(self.ty, self.bits))
        } else {
            write!(f, "{0} ({0:#x})", self.bits)
        }
    }
}

fn numbers(tokens: &[&str]) -> Result<Vec<Number>> {
    let (mut ty, mut tolerance, mut numbers) = (Type::I32, 0.0, Vec::new());
    for token in tokens {
        if let Some(&(_, named)) = TYPES.iter().find(|(name, _)| name == token) {
            ty = named;
        } else if let Some(error) = token.strip_prefix('~') {
            tolerance = error.parse()?;
        } else {
            let texts: Vec<String> = match (token.split_once(".."), token.split_once('*')) {
                (Some((start, end)), _) => {
                    (start.parse::<i64>()?..end.parse()?).map(|value| value.to_string()).collect()
                }
                (_, Some((value, count))) => vec![value.to_owned(); count.parse()?],
                _ => vec![(*token).to_owned()],
            };
            for text in texts {
                numbers.push(Number { ty, bits: bits(ty, &text).with_context(|| format!("in `{token}`"))?, tolerance });
            }
        }
    }
    Ok(numbers)
}

fn bits(ty: Type, text: &str) -> Result<u64> {
    Ok(match text.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16)?,
        None if ty.is_float() => from_float(ty, text.parse()?),
        None => text.parse::<i128>()? as u64 & ty.ones(),
    })
}

fn bytes(numbers: &[Number]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.bits.to_le_bytes().into_iter().take(number.ty.bytes() as usize)).collect()
}
