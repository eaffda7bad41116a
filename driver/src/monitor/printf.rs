//! The formats of `debugPrintfEXT`. C's `snprintf` sees only conversions that were checked here, never a shader's text.

use std::ffi::{CStr, CString};
use std::io::Write;

use half::f16;
use scoria_translate::Type;

/// `%`, then flags, a width and a precision, `v` and a count for a vector, a length and a letter.
struct Conversion<'a> {
    flags: &'a str,
    width: &'a str,
    precision: Option<&'a str>,
    count: usize,
    letter: char,
}

/// What is not a conversion, or has no value left, stays as it is.
pub fn format(mut rest: &str, types: &[Type], values: &[u64]) -> String {
    let (mut text, mut arguments) = (String::new(), types.iter().zip(values));
    while let Some((before, after)) = rest.split_once('%') {
        text += before;
        if let Some((conversion, after)) = Conversion::parse(after).filter(|(it, _)| it.count <= arguments.len()) {
            let components = arguments.by_ref().take(conversion.count).map(|(&ty, &bits)| conversion.apply(ty, bits));
            text += &Vec::from_iter(components).join(", ");
            rest = after;
        } else {
            text.push('%');
            rest = after.strip_prefix('%').unwrap_or(after);
        }
    }
    text + rest
}

/// Prints a line on standard error, with nothing in it that would command a terminal.
pub fn show(text: &str) {
    let mut line = String::new();
    for letter in text.strip_suffix('\n').unwrap_or(text).chars().chain(['\n']) {
        if letter.is_control() && !matches!(letter, '\n' | '\t') {
            line.extend(letter.escape_debug());
        } else {
            line.push(letter);
        }
    }
    // A closed standard error must not stop the shader.
    _ = std::io::stderr().write_all(line.as_bytes());
}

impl<'a> Conversion<'a> {
    /// Also gives the text that follows.
    fn parse(mut rest: &'a str) -> Option<(Self, &'a str)> {
        const DIGITS: &str = "0123456789";
        let mut take = |allowed: &str, most: usize| {
            let length = rest.chars().take(most).take_while(|&letter| allowed.contains(letter)).count();
            let taken;
            (taken, rest) = rest.split_at(length);
            taken
        };
        let (flags, width) = (take("-+ #0", 5), take(DIGITS, 2));
        let precision = (take(".", 1) == ".").then(|| take(DIGITS, 2));
        let count = if take("v", 1) == "v" { take("234", 1).parse().ok()? } else { 1 };
        take("lh", 2);
        let letter = take("diuoxXaAeEfFgGp", 1).chars().next()?;
        Some((Self { flags, width, precision, count, letter }, rest))
    }

    /// The value's type gives its size, and the letter what its bits mean.
    fn apply(&self, ty: Type, bits: u64) -> String {
        let Self { flags, width, letter, .. } = *self;
        let precision = self.precision.map(|digits| format!(".{digits}")).unwrap_or_default();
        let is_float = "aAeEfFgG".contains(letter);
        let (flag, length, letter) = match letter {
            'p' => ("#", "ll", 'x'),
            _ => ("", if is_float { "" } else { "ll" }, letter),
        };
        let format = CString::new(format!("%{flag}{flags}{width}{precision}{length}{letter}")).unwrap_or_default();
        let float = match ty.bits() {
            16 => f16::from_bits(bits as u16).to_f64(),
            32 => f32::from_bits(bits as u32).into(),
            _ => f64::from_bits(bits),
        };
        let unused = if "di".contains(letter) && ty != Type::Bool { 64 - ty.bits() } else { 0 };
        let integer = (bits << unused).cast_signed() >> unused;
        let mut out = [0u8; 512];
        // SAFETY: the format is one conversion, for the one argument that is passed, and the size is that of `out`.
        unsafe {
            if is_float {
                libc::snprintf(out.as_mut_ptr().cast(), out.len(), format.as_ptr(), float)
            } else {
                libc::snprintf(out.as_mut_ptr().cast(), out.len(), format.as_ptr(), integer)
            }
        };
        CStr::from_bytes_until_nul(&out).unwrap_or_default().to_string_lossy().into_owned()
    }
}
