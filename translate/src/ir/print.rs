//! The text form of a function.

use std::fmt::{self, Display, Formatter};

use super::{End, Function, Node, Op, Region, Type, Value, eval};

impl Display for Function {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        self.annotated(|_| None).fmt(out)
    }
}

impl Function {
    /// The text form, with a comment after each value for which `note` gives one.
    pub(crate) fn annotated(&self, note: impl Fn(Value) -> Option<String>) -> impl Display {
        fmt::from_fn(move |out| Printer { function: self, note: &note, out }.region(&self.body, 0))
    }
}

struct Printer<'a, 'f> {
    function: &'a Function,
    note: &'a dyn Fn(Value) -> Option<String>,
    out: &'a mut Formatter<'f>,
}

impl Printer<'_, '_> {
    fn region(&mut self, region: &Region, depth: usize) -> fmt::Result {
        for node in &region.nodes {
            match node {
                Node::Inst(value) => {
                    let inst = &self.function[*value];
                    let text = format!("{} = {:?} {}", self.definition(*value), inst.op, self.operands(&inst.args));
                    self.line(depth, &text, &[*value])?;
                }
                Node::Block(block) => {
                    let text = format!("block L{} -> ({})", block.label.index(), self.definitions(&block.results));
                    self.line(depth, &text, &block.results)?;
                    self.region(&block.body, depth + 1)?;
                }
            }
        }
        let operands = self.operands(region.end.operands(self.function));
        match &region.end {
            End::Exit(label, _) => self.line(depth, &format!("exit L{} {operands}", label.index()), &[]),
            End::Branch(branch) => {
                self.line(depth, &format!("if {operands}"), &[])?;
                self.region(&branch.arms[0], depth + 1)?;
                self.line(depth, "else", &[])?;
                self.region(&branch.arms[1], depth + 1)
            }
            End::Loop(repeated) => {
                let text = format!("loop ({}) from {operands}", self.definitions(&repeated.params));
                self.line(depth, &text, &repeated.params)?;
                self.region(&repeated.body, depth + 1)
            }
            End::Repeat(_) => self.line(depth, &format!("repeat {operands}"), &[]),
            End::Return => self.line(depth, "return", &[]),
            End::Unreachable => self.line(depth, "unreachable", &[]),
        }
    }

    fn line(&mut self, depth: usize, text: &str, defined: &[Value]) -> fmt::Result {
        let notes: Vec<String> = defined.iter().filter_map(|&value| (self.note)(value)).collect();
        let separator = if notes.is_empty() { "" } else { "  ; " };
        writeln!(self.out, "{:indent$}{}{separator}{}", "", text.trim_end(), notes.join(", "), indent = depth * 2)
    }

    fn definition(&self, value: Value) -> String {
        format!("v{}: {:?}", value.index(), self.function[value].ty)
    }

    fn definitions(&self, values: &[Value]) -> String {
        values.iter().map(|&value| self.definition(value)).collect::<Vec<_>>().join(", ")
    }

    fn operands(&self, values: &[Value]) -> String {
        values.iter().map(|&value| self.operand(value)).collect::<Vec<_>>().join(", ")
    }

    fn operand(&self, value: Value) -> String {
        let inst = &self.function[value];
        match &inst.op {
            Op::Const(bits) => literal(inst.ty, *bits),
            Op::Data(bytes) => format!("Data({} bytes)", bytes.len()),
            Op::Lanes(lanes) => {
                format!("<{}>", lanes.iter().map(|&bits| literal(inst.ty, bits)).collect::<Vec<_>>().join(" "))
            }
            op if op.is_global() => format!("{op:?}"),
            _ => format!("v{}", value.index()),
        }
    }
}

fn literal(ty: Type, bits: u64) -> String {
    match ty {
        Type::Bool => (bits != 0).to_string(),
        Type::F16 | Type::F32 => format!("{:?}", eval::to_float(ty, bits) as f32),
        Type::F64 => format!("{:?}", eval::to_float(ty, bits)),
        _ => eval::signed(ty, bits).to_string(),
    }
}
