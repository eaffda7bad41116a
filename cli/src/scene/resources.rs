//! Which descriptors a shader reads.

use std::ops::Range;

use scoria_driver::{Binding, Shader, tgsi};
use scoria_translate::ir::{Op, Value};
use scoria_translate::{ImageAction, Intrinsic, Operand};

/// The descriptors that an operand may name.
pub struct Elements {
    pub binding: Binding,
    pub range: Range<u32>,
}

pub struct Lookup {
    pub action: ImageAction,
    pub compares: bool,
    pub views: Elements,
    pub samplers: Option<Elements>,
}

impl Elements {
    fn new(shader: &Shader, binding: Binding, index: Option<Value>) -> Self {
        let known = index.and_then(|index| shader.code().function.constant(index)).map(|index| index as u32);
        let range = known.map_or(0..u32::MAX, |index| index..index.saturating_add(1));
        Self { binding, range: range.start..range.end.min(tgsi::MAX_RESOURCES) }
    }

    pub fn contains(&self, (binding, element): (Binding, u32)) -> bool {
        self.binding == binding && self.range.contains(&element)
    }
}

pub fn lookups(shader: &Shader) -> Vec<Lookup> {
    let mut found = Vec::new();
    shader.code().function.for_each_inst(|inst| {
        let Op::Intrinsic(Intrinsic::Image(access)) = &inst.op else { return };
        let elements = |binding, operand| Elements::new(shader, binding, access.operand(&inst.args, operand));
        found.push(Lookup {
            action: access.action,
            compares: access.operands.contains(&Operand::Reference),
            views: elements(access.image, Operand::ImageIndex),
            samplers: access.sampler.map(|binding| elements(binding, Operand::SamplerIndex)),
        });
    });
    found
}

pub fn buffers(shader: &Shader) -> Vec<Elements> {
    let mut found = Vec::new();
    shader.code().function.for_each_inst(|inst| {
        if let Op::Intrinsic(Intrinsic::Buffer(binding)) = inst.op {
            found.push(Elements::new(shader, binding, Some(inst.args[0])));
        }
    });
    found
}
