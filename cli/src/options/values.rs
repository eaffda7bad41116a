//! The small languages of option values.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use scoria_driver::{MAX_IMAGE_SIZE, tgsi};

/// Constants are addressed in vectors of four words, up to this many.
const MAX_VECTORS: u32 = 4096;

/// Where a resource goes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Slot {
    /// A TGSI register number, or a SPIR-V binding of set 0.
    Number(u32),
    Binding {
        set: u32,
        binding: u32,
    },
    Push,
}

#[derive(Clone)]
pub struct Constants {
    pub slot: Slot,
    pub first_word: usize,
    pub words: Vec<u32>,
}

#[derive(Clone)]
pub struct Texture {
    pub slot: Slot,
    pub path: PathBuf,
}

#[derive(Clone)]
pub struct Input {
    pub location: u32,
    /// Without them, the position in the image.
    pub words: Option<Vec<u32>>,
}

impl std::fmt::Display for Slot {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Number(number) => write!(f, "{number}"),
            Self::Binding { set, binding } => write!(f, "{set}.{binding}"),
            Self::Push => write!(f, "push"),
        }
    }
}

fn whole(text: &str) -> Result<u32> {
    text.trim().parse().with_context(|| format!("`{text}` is not a whole number"))
}

fn assignment<'t>(text: &'t str, form: &str) -> Result<(&'t str, &'t str)> {
    text.split_once('=').map(|(name, value)| (name.trim(), value)).with_context(|| format!("write it as {form}"))
}

fn slot(text: &str) -> Result<Slot> {
    Ok(match text.split_once('.') {
        Some((set, binding)) => Slot::Binding { set: whole(set)?, binding: whole(binding)? },
        None if text.eq_ignore_ascii_case("push") => Slot::Push,
        None => Slot::Number(whole(text)?),
    })
}

/// A float, an integer that ends in `i` or `u`, or bits in hexadecimal.
fn word(text: &str) -> Result<u32> {
    let lower = text.to_ascii_lowercase();
    let bits = match (lower.strip_prefix("0x"), lower.strip_suffix('i'), lower.strip_suffix('u')) {
        (Some(digits), ..) => u32::from_str_radix(digits, 16).ok(),
        (_, Some(signed), _) => signed.parse().ok().map(i32::cast_unsigned),
        (.., Some(unsigned)) => unsigned.parse().ok(),
        _ => lower.parse().ok().map(f32::to_bits),
    };
    bits.with_context(|| format!("`{text}` is not a float, an integer such as -3i or 3u, or bits such as 0xff"))
}

fn words(text: &str) -> Result<Vec<u32>> {
    text.split(',').map(|value| word(value.trim())).collect()
}

pub fn size(text: &str) -> Result<[u32; 2]> {
    let (width, height) = text.split_once(['x', 'X', '×']).context("write it as WIDTHxHEIGHT, such as 640x480")?;
    let size = [whole(width)?, whole(height)?];
    ensure!(size.iter().all(|side| (1..=MAX_IMAGE_SIZE).contains(side)), "each side is from 1 to {MAX_IMAGE_SIZE}");
    Ok(size)
}

pub fn constants(text: &str) -> Result<Constants> {
    let (place, values) = assignment(text, "SLOT=VALUE,VALUE,... or SLOT:VECTOR=VALUE,VALUE,...")?;
    let (name, vector) = place.split_once(':').unwrap_or((place, "0"));
    let vector = whole(vector)?;
    ensure!(vector < MAX_VECTORS, "a buffer of constants has {MAX_VECTORS} vectors");
    Ok(Constants { slot: slot(name)?, first_word: vector as usize * 4, words: words(values)? })
}

pub fn texture(text: &str) -> Result<Texture> {
    let (name, path) = assignment(text, "SLOT=FILE.png")?;
    Ok(Texture { slot: slot(name)?, path: path.into() })
}

pub fn input(text: &str) -> Result<Input> {
    let (name, values) = assignment(text, "LOCATION=X,Y,Z,W or LOCATION=uv")?;
    let (semantic, index) = name.split_at(name.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(name.len()));
    let index = if index.is_empty() { 0 } else { whole(index.trim_matches(['[', ']']))? };
    let location = if semantic.is_empty() { Some(index) } else { tgsi::location(semantic, index) };
    let location = location.with_context(|| format!("`{name}` is not a location, nor a varying such as TEXCOORD0"))?;
    let words = (!values.trim().eq_ignore_ascii_case("uv")).then(|| words(values)).transpose()?;
    ensure!(words.as_ref().is_none_or(|words| words.len() <= 4), "an input has at most four components");
    Ok(Input { location, words })
}

/// The `SpecId` and the bits of a specialisation constant, written as in GLSL.
pub fn specialization(text: &str) -> Result<(u32, u64)> {
    let (id, value) = assignment(text, "ID=VALUE")?;
    let lower = value.trim().to_ascii_lowercase();
    let float = |text: &str| text.parse::<f32>().ok().map(|value| u64::from(value.to_bits()));
    let bits = match (lower.as_str(), lower.strip_prefix("0x"), lower.strip_suffix("lf")) {
        ("true", ..) => Some(1),
        ("false", ..) => Some(0),
        (_, Some(digits), _) => u64::from_str_radix(digits, 16).ok(),
        (.., Some(double)) => double.parse().ok().map(f64::to_bits),
        _ => match lower.trim_end_matches(['i', 'u']).parse::<i128>() {
            Ok(integer) => (i64::MIN.into()..=u64::MAX.into()).contains(&integer).then_some(integer as u64),
            Err(_) => float(&lower).or_else(|| float(lower.strip_suffix('f')?)),
        },
    };
    let Some(bits) = bits else { bail!("`{value}` is not a value such as true, -3, 2.0, 2.0lf or 0xff") };
    Ok((whole(id)?, bits))
}
