//! Changes that keep an input's framing, which most changes of bytes break before they reach anything deep.

use fastrand::Rng;
use scoria_translate::tgsi;

const HEADER_WORDS: usize = 5;
/// The highest opcode of core SPIR-V.
const LAST_OPCODE: u32 = 403;
/// Around the limits of widths, lengths and sums.
const EDGES: [u32; 14] = [0, 1, 2, 3, 4, 8, 16, 32, 64, 255, 1023, 65_535, 1 << 31, u32::MAX];

/// Applies `change` three times in four, and else libFuzzer's own changes. Gives the new size.
pub fn with(
    change: fn(&[u8], &mut Rng) -> Option<Vec<u8>>,
    data: &mut [u8],
    size: usize,
    room: usize,
    seed: u32,
) -> usize {
    let random = &mut Rng::with_seed(seed.into());
    match (random.u8(..4) > 0).then(|| change(&data[..size], random)).flatten() {
        Some(changed) if changed.len() <= room => {
            data[..changed.len()].copy_from_slice(&changed);
            changed.len()
        }
        _ => libfuzzer_sys::fuzzer_mutate(data, size, room),
    }
}

/// Changes one instruction, or where it stands.
pub fn spirv(bytes: &[u8], random: &mut Rng) -> Option<Vec<u8>> {
    let words: Vec<u32> = bytemuck::pod_collect_to_vec(bytes);
    let (header, mut rest) = words.split_at_checked(HEADER_WORDS)?;
    let mut instructions = Vec::new();
    while let Some(first) = rest.first() {
        instructions.push(rest.split_off(..(first >> 16).max(1) as usize)?.to_vec());
    }
    let (at, other) = (random.choice(0..instructions.len())?, random.choice(&instructions)?.clone());
    let near = instructions[random.usize(at.saturating_sub(12)..=at)].clone();
    let inst = &mut instructions[at];
    let operand = random.choice(1..inst.len());
    match random.u8(..12) {
        0 => inst[operand?] = random.choice(EDGES)?,
        1 => inst[operand?] = inst[operand?].wrapping_add_signed(random.i32(-4..=4)),
        2 => inst[operand?] = *other.get(operand?)?,
        3..=5 => inst[operand?] = *random.choice(&near[1..])?,
        6 => inst[0] = if random.bool() { other[0] } else { inst[0].wrapping_add_signed(random.i32(-8..=8)) },
        7 => inst[0] = random.u32(..=LAST_OPCODE),
        8 if random.bool() => inst.push(*random.choice(&near)?),
        8 => _ = inst.remove(operand?),
        9 => _ = instructions.remove(at),
        10 => {
            let (moved, to) = (instructions.remove(at), random.usize(..=instructions.len()));
            instructions.insert(to, moved);
        }
        _ => {
            // A copy needs a result of its own.
            let mut copy = near;
            *copy.get_mut(2)? = random.u32(1000..2000);
            instructions.insert(at, copy);
        }
    }
    instructions.iter_mut().for_each(|inst| inst[0] = (inst.len() as u32) << 16 | inst[0] & 0xffff);
    Some(bytemuck::pod_collect_to_vec(&[header, &instructions.concat()].concat()))
}

/// Changes one word or operand, or the lines around it.
pub fn tgsi(bytes: &[u8], random: &mut Rng) -> Option<Vec<u8>> {
    const CONSTRUCTS: [(&str, &str); 4] = [
        ("BGNLOOP", "ENDLOOP"),
        ("UIF TEMP[0]", "ENDIF"),
        ("UIF TEMP[1]\nBRK\nELSE", "ENDIF"),
        ("SWITCH TEMP[0]\nCASE TEMP[1]", "DEFAULT\nENDSWITCH"),
    ];
    let text = str::from_utf8(bytes).ok()?;
    let mut lines: Vec<String> = text.lines().map(String::from).collect();
    let (at, other) = (random.choice(0..lines.len())?, random.choice(&lines)?.clone());
    let pieces = |line: &str, is_part: fn(char) -> bool| {
        Vec::from_iter(line.split(|c| !is_part(c)).filter(|piece| !piece.is_empty()).map(String::from))
    };
    let operands = |line: &str| pieces(line, |c| !" ,".contains(c));
    let (old, new) = match random.u8(..8) {
        0 => (operands(&lines[at]).first()?.clone(), random.choice(Vec::from_iter(tgsi::opcodes()))?.into()),
        1 => (random.choice(pieces(&lines[at], char::is_numeric))?, random.choice(EDGES)?.to_string()),
        2 => (
            random.choice(pieces(&lines[at], char::is_alphabetic))?,
            random.choice(pieces(&other, char::is_alphabetic))?,
        ),
        3 | 4 => (random.choice(operands(&lines[at]))?, random.choice(operands(&other))?),
        5 => (lines[at].clone(), String::new()),
        6 => (String::new(), other + "\n"),
        _ => {
            let ((opening, closing), end) = (random.choice(CONSTRUCTS)?, random.usize(at..lines.len()));
            lines.insert(end, closing.into());
            (String::new(), format!("{opening}\n"))
        }
    };
    lines[at] = lines[at].replacen(&old, &new, 1);
    Some(lines.join("\n").into_bytes())
}
