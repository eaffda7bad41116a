//! A whole text: its declarations, and its instructions as trees of statements.

use std::collections::{BTreeMap, BTreeSet};

use super::Options;
use super::control::Flow;
use super::declaration::{Declaration, Properties};
use super::instruction::{File, Instruction};
use super::opcode::Opcode;
use super::scanner::{Fault, Parsed, Scanner};
use crate::limits::{self, MAX_INVOCATIONS, MAX_NESTING, MAX_SHARED_SIZE, MAX_TGSI_INSTRUCTIONS};
use crate::{Modes, Place, Stage};

pub(super) struct Program {
    pub stage: Stage,
    /// Where the stage is named.
    at: usize,
    pub properties: Properties,
    declarations: BTreeMap<File, Declared>,
    pub main: Vec<Statement>,
    /// By the number of their `BGNSUB`.
    pub subroutines: BTreeMap<u32, Vec<Statement>>,
    /// The files in which an address may lead to any register.
    pub indexed_files: BTreeSet<File>,
    pub writes_memory: bool,
}

#[derive(Default)]
struct Declared {
    declarations: Vec<Declaration>,
    registers: u32,
}

/// An instruction and, if it opens a construct, the parts of that.
pub(super) struct Statement {
    pub inst: Instruction,
    /// What comes before the first `ELSE`, `CASE` or `DEFAULT`.
    pub body: Vec<Statement>,
    /// Each of those, with what follows it as its body.
    pub arms: Vec<Statement>,
}

struct Parser<'t> {
    s: Scanner<'t>,
    program: Program,
    immediates: u32,
    /// The numbers before instructions are only for people, so they are counted.
    instructions: u32,
}

impl Program {
    /// `text` is in upper case.
    pub fn parse(text: &str) -> Parsed<Self> {
        let mut s = Scanner::new(text);
        let at = s.at();
        let stage = s.try_word(|word| match word {
            "VERT" => Some(Stage::Vertex),
            "TESS_CTRL" => Some(Stage::TessControl),
            "TESS_EVAL" => Some(Stage::TessEvaluation),
            "GEOM" => Some(Stage::Geometry),
            "FRAG" => Some(Stage::Fragment),
            "COMP" => Some(Stage::Compute),
            _ => None,
        });
        let stages = "TGSI, which starts with VERT, TESS_CTRL, TESS_EVAL, GEOM, FRAG or COMP";
        let stage = stage.ok_or_else(|| s.expected_next(stages))?;
        let (properties, declarations, main, subroutines, indexed_files) = Default::default();
        let program =
            Self { stage, at, properties, declarations, main, subroutines, indexed_files, writes_memory: false };
        Parser { s, program, immediates: 0, instructions: 0 }.parse()
    }

    pub fn declarations_of(&self, file: File) -> impl Iterator<Item = &Declaration> {
        self.declarations.get(&file).into_iter().flat_map(|declared| &declared.declarations)
    }

    fn declare(&mut self, declaration: Declaration) -> Parsed<()> {
        let (file, first, last) = (declaration.file, *declaration.range.start(), *declaration.range.end());
        let Some(limit) = file.max_registers() else { return Ok(()) };
        let declared = self.declarations.entry(file).or_default();
        if last >= limit || declared.registers + (last - first) >= limit {
            return Err(Fault::new(declaration.at, format!("{} has more than {limit} registers", file.name())));
        }
        declared.registers += last - first + 1;
        declared.declarations.push(declaration);
        Ok(())
    }

    pub fn modes(&self, options: &Options) -> Parsed<Modes> {
        let mut modes = Modes {
            sample_shading: self.declarations_of(File::Input).any(|input| input.place == Place::Sample),
            ..self.properties.modes.clone()
        };
        let missing = match self.stage {
            Stage::TessControl if modes.output_vertices == 0 => Some("TCS_VERTICES_OUT"),
            Stage::TessEvaluation if modes.tessellation.domain.is_none() => Some("TES_PRIM_MODE"),
            Stage::Geometry if modes.output_corners == 0 => Some("GS_OUTPUT_PRIMITIVE"),
            _ => None,
        };
        if let Some(property) = missing {
            return Err(Fault::new(self.at, format!("a {} shader needs the property {property}", self.stage)));
        }
        if self.stage == Stage::TessEvaluation {
            // OpenGL's domain has its origin at the lower left, and Vulkan's at the upper left.
            modes.tessellation.is_clockwise = Some(modes.tessellation.is_clockwise != Some(true));
        }
        if self.stage == Stage::Compute {
            let fixed = self.properties.workgroup_size;
            modes.workgroup_size = if fixed == [0; 3] { options.workgroup_size } else { fixed.map(|size| size.max(1)) };
            let invocations = modes.workgroup_size.into_iter().map(u64::from).fold(1, u64::saturating_mul);
            if !(1..=MAX_INVOCATIONS).contains(&invocations) {
                let reason = format!("a workgroup has {invocations} invocations, not 1 to {MAX_INVOCATIONS}");
                return Err(Fault::new(self.at, reason));
            }
        }
        if let Some(memory) = self.declarations_of(File::Memory).next() {
            if self.stage != Stage::Compute || options.shared_size > MAX_SHARED_SIZE {
                let reason = format!("only a compute shader has shared memory, of up to {MAX_SHARED_SIZE} bytes");
                return Err(Fault::new(memory.at, reason));
            }
            modes.shared_size = options.shared_size.next_multiple_of(4);
        }
        Ok(modes)
    }
}

fn flow(inst: &Instruction) -> Option<Flow> {
    if let Opcode::Flow(flow) = inst.opcode { Some(flow) } else { None }
}

impl Parser<'_> {
    fn parse(mut self) -> Parsed<Program> {
        let mut has_ended = false;
        while let Some(inst) = self.next_instruction()? {
            match flow(&inst) {
                Some(Flow::BeginSubroutine) => {
                    let number = self.instructions - 1;
                    let subroutine = self.statement(inst, 0)?;
                    self.program.subroutines.insert(number, subroutine.body);
                }
                _ if has_ended => return Err(inst.fault("only subroutines may follow END")),
                Some(Flow::End) => has_ended = true,
                _ => {
                    let statement = self.statement(inst, 0)?;
                    self.program.main.push(statement);
                }
            }
        }
        if has_ended { Ok(self.program) } else { Err(self.s.expected("END")) }
    }

    /// Reads the declarations before it too.
    fn next_instruction(&mut self) -> Parsed<Option<Instruction>> {
        let (s, program) = (&mut self.s, &mut self.program);
        while let Some(keyword) = s.try_word(|word| matches!(word, "DCL" | "IMM" | "PROPERTY").then_some(word)) {
            match keyword {
                "DCL" => program.declare(Declaration::parse(s)?)?,
                "IMM" => {
                    program.declare(Declaration::parse_immediate(s, self.immediates)?)?;
                    self.immediates += 1;
                }
                _ => program.properties.parse(s)?,
            }
        }
        if s.is_done() {
            return Ok(None);
        }
        if s.number().is_ok() {
            s.expect(":")?;
        }
        let inst = Instruction::parse(s)?;
        self.instructions += 1;
        limits::check(self.instructions as usize, MAX_TGSI_INSTRUCTIONS, "instructions")
            .map_err(|error| inst.fault(error))?;
        program.writes_memory |= matches!(inst.opcode, Opcode::Memory(action) if action.writes());
        let indexed =
            inst.operands().filter(|operand| operand.index.address.is_some() && operand.index.array.is_none());
        program.indexed_files.extend(indexed.map(|operand| operand.file));
        Ok(Some(inst))
    }

    /// Reads the rest of the construct that `inst` opens, if it opens one.
    fn statement(&mut self, inst: Instruction, depth: usize) -> Parsed<Statement> {
        let mut statement = Statement { inst, body: Vec::new(), arms: Vec::new() };
        let (dividers, end, end_name): (&[Flow], _, _) = match flow(&statement.inst) {
            Some(Flow::If(_)) => (&[Flow::Else], Flow::EndIf, "ENDIF"),
            Some(Flow::BeginLoop) => (&[], Flow::EndLoop, "ENDLOOP"),
            Some(Flow::Switch) => (&[Flow::Case, Flow::Default], Flow::EndSwitch, "ENDSWITCH"),
            Some(Flow::BeginSubroutine) if depth == 0 => (&[], Flow::EndSubroutine, "ENDSUB"),
            Some(other) if other.is_structure() => return Err(statement.inst.fault("nothing here is open for it")),
            _ => return Ok(statement),
        };
        if depth >= MAX_NESTING {
            return Err(statement.inst.fault(format!("control flow nests more than {MAX_NESTING} deep")));
        }
        let mut has_fallback = false;
        loop {
            let inst = self.next_instruction()?.filter(|inst| flow(inst) != Some(Flow::End));
            let inst = inst.ok_or_else(|| statement.inst.fault(format!("its {end_name} is missing")))?;
            match flow(&inst) {
                Some(found) if found == end => return Ok(statement),
                Some(found) if dividers.contains(&found) => {
                    if found != Flow::Case && std::mem::replace(&mut has_fallback, true) {
                        return Err(inst.fault(format!("the {} has one already", statement.inst.name)));
                    }
                    statement.arms.push(Statement { inst, body: Vec::new(), arms: Vec::new() });
                }
                Some(found) if found.is_structure() => return Err(inst.fault(format!("expected {end_name} first"))),
                _ => {
                    let inner = self.statement(inst, depth + 1)?;
                    statement.arms.last_mut().map_or(&mut statement.body, |arm| &mut arm.body).push(inner);
                }
            }
        }
    }
}
