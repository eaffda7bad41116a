//! What probes need of a module: source lines, the formats of `debugPrintfEXT`, and the lengths of arrays.

use std::sync::Arc;

use rspirv::spirv::{Op, StorageClass};
use rustc_hash::FxHashMap;

use super::instruction::{HEADER_WORDS, Id, Instruction};
use super::types::{Kind, Ty};
use super::{Translator, malformed};
use crate::probe::{Array, Checks, Line, MAX_VALUES, Note};
use crate::{Result, Type, Val};

const DEBUG_INFO_SET: &str = "NonSemantic.Shader.DebugInfo.";
const DEBUG_SOURCE: u32 = 35;
const DEBUG_LINE: u32 = 103;
const DEBUG_NO_LINE: u32 = 104;

#[derive(Default)]
pub(super) struct DebugInfo {
    /// The text of each string, and the name of each instruction set and source file.
    strings: FxHashMap<Id, Arc<str>>,
    /// The line that holds from each word offset on.
    lines: Vec<(usize, Option<Line>)>,
}

impl DebugInfo {
    /// What is malformed here is passed over, since it changes nothing that the shader does.
    pub fn read(words: &[u32]) -> Self {
        let (mut info, mut constants, mut word) = (Self::default(), FxHashMap::default(), HEADER_WORDS);
        while let Some([first, operands @ ..]) =
            words.get(word).and_then(|first| words.get(word..word + (first >> 16) as usize))
        {
            let line = |file, number: Option<&u32>| Some(Line { file: info.string(file)?, number: *number? });
            let is_debug_info = |set| info.strings.get(set).is_some_and(|name| name.starts_with(DEBUG_INFO_SET));
            match (Op::from_u32(first & 0xffff), operands) {
                (Some(Op::String | Op::ExtInstImport), [id, text @ ..]) => {
                    let bytes = bytemuck::cast_slice::<u32, u8>(text).split(|&byte| byte == 0).next();
                    info.strings.insert(*id, String::from_utf8_lossy(bytes.unwrap_or_default()).into());
                }
                (Some(Op::Constant), [_, id, value]) => _ = constants.insert(*id, *value),
                (Some(Op::Line), [file, number, ..]) => info.lines.push((word, line(*file, Some(number)))),
                (Some(Op::NoLine | Op::Label), _) => info.lines.push((word, None)),
                (Some(Op::ExtInst), [_, id, set, instruction @ ..]) if is_debug_info(set) => match *instruction {
                    [DEBUG_SOURCE, file, ..] => info.strings.extend(info.string(file).map(|name| (*id, name))),
                    [DEBUG_LINE, file, number, ..] => info.lines.push((word, line(file, constants.get(&number)))),
                    [DEBUG_NO_LINE] => info.lines.push((word, None)),
                    _ => {}
                },
                _ => {}
            }
            word += 1 + operands.len();
        }
        info
    }

    fn string(&self, id: Id) -> Option<Arc<str>> {
        self.strings.get(&id).cloned()
    }

    fn line_of(&self, inst: &Instruction) -> Option<Line> {
        self.lines[..self.lines.partition_point(|(word, _)| *word < inst.word)].last()?.1.clone()
    }
}

impl<'b> Translator<'_, 'b> {
    pub(super) fn note_line(&self, inst: &Instruction) {
        if self.checks == Checks::On {
            self.b.note(Note::Line(self.debug.line_of(inst)), &[]);
        }
    }

    /// The instruction has no semantics, so what cannot be printed is left out rather than refused.
    pub(super) fn print(&mut self, inst: &Instruction) -> Result<bool> {
        if !self.module.is_print(inst) {
            return Ok(false);
        }
        let format = self.debug.string(inst.id(2)?).ok_or_else(|| malformed("the format should be a string"))?;
        let mut values = Vec::new();
        for scalars in inst.ids(3).map_while(|argument| self.scalars(argument).ok()) {
            values.extend(scalars.iter().take(MAX_VALUES - values.len()));
        }
        self.b.note(Note::Print(format), &values);
        Ok(true)
    }

    /// Checks an index of the access chain `inst`, unless the bounds of a buffer will be checked instead.
    pub(super) fn check_index(&self, inst: &Instruction, whole: &Ty, index: Val<'b>) {
        let Some(sequence) = whole.sequence().filter(|_| self.checks == Checks::On) else { return };
        let array = match self.types.get(&inst.result_type).map(|ty| &ty.kind) {
            Some(Kind::Pointer { class: StorageClass::Function | StorageClass::Private, .. }) => Array::Private,
            Some(Kind::Pointer { class: StorageClass::PushConstant, .. }) if sequence.len > 0 => Array::PushConstant,
            Some(Kind::Pointer { class: StorageClass::Input, .. }) => Array::Input,
            Some(Kind::Pointer { class: StorageClass::Output, .. }) => Array::Output,
            _ => return,
        };
        self.b.check_index(array, index.resize_signed(Type::I32), sequence.len);
    }
}
