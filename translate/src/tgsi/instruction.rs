//! The syntax of one instruction and of its operands.

use smallvec::SmallVec;

use super::opcode::{self, Opcode};
use super::scanner::{Fault, Parsed, Scanner};
use super::texture::Target;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum File {
    /// Reads as zero, and takes any write.
    Null,
    Constant,
    Input,
    Output,
    Temporary,
    Address,
    Immediate,
    SystemValue,
    Sampler,
    View,
    Image,
    Buffer,
    Memory,
    /// A whole constant buffer, for `LOAD`.
    ConstantBuffer,
    Counter,
}

const FILES: [(&str, File); 15] = [
    ("NULL", File::Null),
    ("CONST", File::Constant),
    ("IN", File::Input),
    ("OUT", File::Output),
    ("TEMP", File::Temporary),
    ("ADDR", File::Address),
    ("IMM", File::Immediate),
    ("SV", File::SystemValue),
    ("SAMP", File::Sampler),
    ("SVIEW", File::View),
    ("IMAGE", File::Image),
    ("BUFFER", File::Buffer),
    ("MEMORY", File::Memory),
    ("CONSTBUF", File::ConstantBuffer),
    ("HWATOMIC", File::Counter),
];

impl File {
    pub fn parse(s: &mut Scanner) -> Parsed<Self> {
        s.word("a register", |word| FILES.iter().find(|(name, _)| *name == word).map(|&(_, file)| file))
    }

    pub fn name(self) -> &'static str {
        FILES.iter().find(|(_, file)| *file == self).map_or("", |(name, _)| name)
    }

    pub fn may_have_vertices(self) -> bool {
        matches!(self, Self::Input | Self::Output)
    }

    pub fn has_two_dimensions(self) -> bool {
        matches!(self, Self::Constant | Self::Counter)
    }
}

/// Positions in a register: `x` is zero.
pub(super) type Channels = SmallVec<[usize; 4]>;

pub(super) const ALL_CHANNELS: [usize; 4] = [0, 1, 2, 3];

/// A number, to which the first channel of a register may be added.
#[derive(Default)]
pub(super) struct Index {
    pub offset: i32,
    pub address: Option<Box<Operand>>,
    /// The `ARRAY` declaration that the sum stays in.
    pub array: Option<u32>,
}

pub(super) struct Operand {
    pub at: usize,
    pub file: File,
    /// The buffer, for a file with two dimensions.
    pub dimension: Index,
    /// For a register that each vertex has.
    pub vertex: Option<Index>,
    pub index: Index,
    /// The four of a source's swizzle, or those of a destination's mask.
    pub channels: Channels,
    pub negate: bool,
    pub absolute: bool,
}

pub(super) struct Instruction {
    pub at: usize,
    pub name: &'static str,
    pub opcode: Opcode,
    pub saturate: bool,
    pub destinations: Vec<Operand>,
    pub sources: Vec<Operand>,
    pub texel_offsets: Vec<Operand>,
    pub target: Option<Target>,
    pub is_coherent: bool,
    /// The number of the instruction that it leads to. Only calls need it.
    pub label: Option<u32>,
}

/// The letters after a dot, or all four.
fn letters(s: &mut Scanner, what: &str, is_valid: fn(&[usize]) -> bool) -> Parsed<Channels> {
    if !s.eat(".") {
        return Ok(ALL_CHANNELS.into());
    }
    s.word(what, |word| {
        let channels: Channels = word.chars().map(|c| "XYZW".find(c).or("RGBA".find(c))).collect::<Option<_>>()?;
        is_valid(&channels).then_some(channels)
    })
}

pub(super) fn mask(s: &mut Scanner) -> Parsed<Channels> {
    letters(s, "a mask, with letters in the order xyzw", |channels| channels.is_sorted_by(|a, b| a < b))
}

/// A short swizzle repeats its last letter.
fn swizzle(s: &mut Scanner) -> Parsed<Channels> {
    let mut channels = letters(s, "a swizzle of up to four letters from xyzw", |channels| channels.len() <= 4)?;
    channels.resize(4, channels[channels.len() - 1]);
    Ok(channels)
}

impl Index {
    /// What follows a `[`.
    fn parse(s: &mut Scanner, may_be_indirect: bool) -> Parsed<Self> {
        let is_indirect = may_be_indirect && s.peek().starts_with(char::is_alphabetic);
        let mut address = is_indirect.then(|| Operand::register(s, false).map(Box::new)).transpose()?;
        if let Some(address) = &mut address {
            address.channels = swizzle(s)?;
        }
        let sign = if s.eat("-") { -1 } else { i32::from(s.eat("+") || !is_indirect) };
        let offset = if sign == 0 { 0 } else { sign * s.word("an index", |word| word.parse::<i32>().ok())? };
        s.expect("]")?;
        Ok(Self { offset, address, array: s.enclosed("(", ")")?.filter(|&id| id != 0) })
    }
}

impl Operand {
    fn register(s: &mut Scanner, may_be_indirect: bool) -> Parsed<Self> {
        let (at, file) = (s.at(), File::parse(s)?);
        s.expect("[")?;
        let (mut dimension, mut index) = (Index::default(), Index::parse(s, may_be_indirect)?);
        if file.has_two_dimensions() && s.eat("[") {
            dimension = std::mem::replace(&mut index, Index::parse(s, may_be_indirect)?);
        }
        let has_vertex = file.may_have_vertices() && s.eat("[");
        let vertex = has_vertex.then(|| Index::parse(s, may_be_indirect)).transpose()?;
        let vertex = vertex.map(|register| std::mem::replace(&mut index, register));
        Ok(Self { at, file, dimension, vertex, index, channels: ALL_CHANNELS.into(), negate: false, absolute: false })
    }

    fn destination(s: &mut Scanner) -> Parsed<Self> {
        let register = Self::register(s, true)?;
        Ok(Self { channels: mask(s)?, ..register })
    }

    fn source(s: &mut Scanner) -> Parsed<Self> {
        let (negate, absolute) = (s.eat("-"), s.eat("|"));
        let register = Self::register(s, true)?;
        let channels = swizzle(s)?;
        if absolute {
            s.expect("|")?;
        }
        Ok(Self { channels, negate, absolute, ..register })
    }

    pub fn fault(&self, reason: &str) -> Fault {
        Fault::new(self.at, format!("{}[{}] {reason}", self.file.name(), self.index.offset))
    }
}

impl Instruction {
    pub fn parse(s: &mut Scanner) -> Parsed<Self> {
        let (at, word) = (s.at(), s.peek());
        // Nothing is fused or reordered but as the text says, so every instruction is precise.
        let plain = word.strip_suffix("_PRECISE").unwrap_or(word);
        let (name, saturate) = plain.strip_suffix("_SAT").map_or((plain, false), |name| (name, true));
        if let Some(reason) = opcode::refusal(name) {
            return Err(Fault::new(at, format!("{name} is not supported: {reason}")));
        }
        let entry = s.try_word(|_| opcode::find(name)).ok_or_else(|| s.expected_next("an opcode"))?;
        let mut inst = Self {
            at,
            name: entry.name,
            opcode: entry.opcode,
            saturate,
            destinations: Vec::new(),
            sources: Vec::new(),
            texel_offsets: Vec::new(),
            target: None,
            is_coherent: false,
            label: None,
        };
        let count = entry.destinations + entry.sources;
        for position in 0..count {
            if position > 0 && !s.eat(",") {
                return Err(s.expected(&format!("a comma and operand {} of the {count} of {name}", position + 1)));
            }
            if position < entry.destinations {
                inst.destinations.push(Operand::destination(s)?);
            } else {
                inst.sources.push(Operand::source(s)?);
            }
        }
        while s.eat(",") {
            inst.parse_extra(s)?;
        }
        inst.label = s.eat(":").then(|| s.number()).transpose()?;
        Ok(inst)
    }

    /// A texture target, a texel offset, a memory qualifier or an image format.
    fn parse_extra(&mut self, s: &mut Scanner) -> Parsed<()> {
        let is_memory = matches!(self.opcode, Opcode::Memory(_));
        if !is_memory && !matches!(self.opcode, Opcode::Texture(_) | Opcode::Sample(_)) {
            return Err(Fault::new(s.at(), format!("{} has too many operands", self.name)));
        }
        if let Some(target) = s.try_word(Target::named) {
            self.target = Some(target);
        } else if is_memory {
            s.word("a memory qualifier, a texture target or a format", |word| {
                match word {
                    "COHERENT" | "VOLATILE" => self.is_coherent = true,
                    "RESTRICT" | "STREAM_CACHE_POLICY" => {}
                    // Mesa leaves the target out if it is this one.
                    _ if word.starts_with("PIPE_FORMAT_") => self.target = self.target.or(Target::named("BUFFER")),
                    _ => return None,
                }
                Some(())
            })?;
        } else if s.try_word(|word| (word == "UNKNOWN").then_some(())).is_none() {
            File::parse(&mut s.clone()).map_err(|_| s.expected("a texture target or a texel offset"))?;
            self.texel_offsets.push(Operand::source(s)?);
        }
        Ok(())
    }

    pub fn operands(&self) -> impl Iterator<Item = &Operand> {
        self.destinations.iter().chain(&self.sources).chain(&self.texel_offsets)
    }

    pub fn fault(&self, reason: impl std::fmt::Display) -> Fault {
        Fault::new(self.at, format!("{}: {reason}", self.name))
    }
}
