//! Splits a binary into instructions, each with its word offset.

use rspirv::binary::{Consumer, ParseAction, ParseState, parse_words};
use rspirv::dr::{self, Operand};
use rspirv::spirv::{MAGIC_NUMBER, Op};

use super::{capability, malformed};
use crate::limits::check_source_size;
use crate::{Error, Result};

pub(super) type Id = u32;

pub(super) const HEADER_WORDS: usize = 5;

#[derive(Debug)]
pub(super) struct Instruction {
    pub word: usize,
    pub op: Op,
    /// Zero if there is none, as for `result`.
    pub result_type: Id,
    pub result: Id,
    pub operands: Vec<Operand>,
}

impl Instruction {
    pub fn id(&self, position: usize) -> Result<Id> {
        let id = self.operands.get(position).and_then(Operand::id_ref_any);
        id.ok_or_else(|| malformed(format!("operand {position} should be an id")))
    }

    pub fn is_variable(&self) -> bool {
        matches!(self.op, Op::Variable | Op::UntypedVariableKHR)
    }

    pub fn is_pointer_type(&self) -> bool {
        matches!(self.op, Op::TypePointer | Op::TypeUntypedPointerKHR)
    }

    /// The ids among the operands, from a position on.
    pub fn ids(&self, first: usize) -> impl Iterator<Item = Id> {
        self.operands.iter().skip(first).filter_map(Operand::id_ref_any)
    }

    pub fn bits(&self, position: usize) -> Result<u64> {
        match self.operands.get(position) {
            Some(&(Operand::LiteralBit32(bits) | Operand::LiteralExtInstInteger(bits))) => Ok(bits.into()),
            Some(&Operand::LiteralBit64(bits)) => Ok(bits),
            _ => Err(malformed(format!("operand {position} should be a number"))),
        }
    }

    pub fn literal(&self, position: usize) -> Result<u32> {
        Ok(self.bits(position)? as u32)
    }

    /// Blames this instruction for a malformation that has no place yet.
    pub fn locate<T>(&self, result: Result<T>) -> Result<T> {
        result.map_err(|error| match error {
            Error::Malformed { word: 0, reason } => {
                Error::Malformed { word: self.word, reason: format!("Op{:?}: {reason}", self.op) }
            }
            other => other,
        })
    }
}

pub(super) fn parse(words: &[u32]) -> Result<Vec<Instruction>> {
    check_source_size(size_of_val(words))?;
    let (kept, offsets) = prepare(words)?;
    let mut collector = Collector { offsets, instructions: Vec::new() };
    match parse_words(&kept, &mut collector) {
        Ok(()) => Ok(collector.instructions),
        Err(ParseState::ConsumerStopRequested) => Err(Error::Malformed {
            word: collector.offsets[collector.instructions.len()],
            reason: "an id is zero".into(),
        }),
        Err(state) => {
            let word = collector.offsets.get(collector.instructions.len()).copied().unwrap_or(0);
            // The parser's own positions count only the instructions that it was given.
            let reason = state.to_string().split(" for instruction").next().unwrap_or_default().to_owned();
            Err(Error::Malformed { word, reason })
        }
    }
}

/// Gives the words that `rspirv` is to parse, and the original offset of each instruction in them.
///
/// Debug instructions go, since it rejects enumerants that it does not know. An `OpSpecConstantOp` becomes the
/// operation inside it, since it cannot parse those with a variable number of operands.
fn prepare(words: &[u32]) -> Result<(Vec<u32>, Vec<usize>)> {
    let Some(header @ [MAGIC_NUMBER, ..]) = words.get(..HEADER_WORDS) else {
        return Err(malformed("this is not SPIR-V: the header or its magic number is missing"));
    };
    let (mut kept, mut offsets) = (header.to_vec(), Vec::new());
    let mut word = HEADER_WORDS;
    while let Some(&first) = words.get(word) {
        let fault = |reason: &str| Error::Malformed { word, reason: reason.to_owned() };
        let count = (first >> 16) as usize;
        let inst = words.get(word..word + count).filter(|_| count > 0);
        let inst = inst.ok_or_else(|| fault("the instruction is empty or runs past the end of the module"))?;
        match (Op::from_u32(first & 0xffff), inst) {
            (Some(op), _) if is_debug(op) => {}
            (Some(Op::Capability), &[_, number]) => capability::check(number)?,
            (Some(Op::SpecConstantOp), &[_, ty, result, op, ref operands @ ..]) => {
                if op > 0xffff || op == Op::SpecConstantOp as u32 {
                    return Err(fault("OpSpecConstantOp: the operation is not allowed"));
                }
                offsets.push(word);
                kept.extend([(count as u32 - 1) << 16 | op, ty, result].iter().chain(operands));
            }
            _ => {
                offsets.push(word);
                kept.extend(inst);
            }
        }
        word += count;
    }
    Ok((kept, offsets))
}

fn is_debug(op: Op) -> bool {
    use Op::*;
    matches!(
        op,
        Nop | Source
            | SourceContinued
            | SourceExtension
            | Name
            | MemberName
            | String
            | Line
            | NoLine
            | ModuleProcessed
            | DecorateString
            | MemberDecorateString
            | ExtInstWithForwardRefsKHR
    )
}

struct Collector {
    offsets: Vec<usize>,
    instructions: Vec<Instruction>,
}

impl Consumer for Collector {
    fn initialize(&mut self) -> ParseAction {
        ParseAction::Continue
    }

    fn finalize(&mut self) -> ParseAction {
        ParseAction::Continue
    }

    fn consume_header(&mut self, _: dr::ModuleHeader) -> ParseAction {
        ParseAction::Continue
    }

    fn consume_instruction(&mut self, inst: dr::Instruction) -> ParseAction {
        if inst.result_id == Some(0) {
            return ParseAction::Stop;
        }
        self.instructions.push(Instruction {
            word: self.offsets[self.instructions.len()],
            op: inst.class.opcode,
            result_type: inst.result_type.unwrap_or(0),
            result: inst.result_id.unwrap_or(0),
            operands: inst.operands,
        });
        ParseAction::Continue
    }
}
