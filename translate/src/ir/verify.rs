//! Checks that a function is well formed, so that a faulty pass is caught where it errs.

use super::{Binary, Block, Compare, Convert, End, Function, Inst, Node, Op, Region, Type, Value};

/// Checks scopes, types and the places of terminators.
pub(crate) fn verify(function: &Function) -> Result<(), String> {
    let mut verifier = Verifier { function, in_scope: vec![false; function.insts.len()], blocks: Vec::new() };
    verifier.region(&function.body, &[], Owner::Function)
}

#[derive(Clone, Copy, PartialEq)]
enum Owner {
    Function,
    Loop,
    Other,
}

struct Verifier<'f> {
    function: &'f Function,
    in_scope: Vec<bool>,
    blocks: Vec<&'f Block>,
}

impl<'f> Verifier<'f> {
    fn region(&mut self, region: &'f Region, params: &[Value], owner: Owner) -> Result<(), String> {
        let mut defined = params.to_vec();
        self.set_scope(params, true);
        for node in &region.nodes {
            let values = match node {
                Node::Inst(value) => {
                    let inst = &self.function[*value];
                    self.check_scope(&inst.args)?;
                    if !self.is_well_typed(inst) {
                        return Err(format!("v{} has operands of the wrong type", value.index()));
                    }
                    std::slice::from_ref(value)
                }
                Node::Block(block) => {
                    self.blocks.push(block);
                    self.region(&block.body, &[], Owner::Other)?;
                    self.blocks.pop();
                    &block.results
                }
            };
            self.set_scope(values, true);
            defined.extend(values);
        }
        self.check_scope(region.end.operands(self.function))?;
        self.end(&region.end, params, owner)?;
        self.set_scope(&defined, false);
        Ok(())
    }

    fn end(&mut self, end: &'f End, params: &[Value], owner: Owner) -> Result<(), String> {
        match end {
            End::Exit(label, edge) => {
                let block = self.blocks.iter().rfind(|block| block.label == *label);
                let block = block.ok_or_else(|| format!("an exit to L{} is outside that block", label.index()))?;
                self.check_phis(&block.results, &self.function[*edge])
            }
            End::Branch(branch) if self.function[branch.condition].ty == Type::Bool => {
                branch.arms.iter().try_for_each(|arm| self.region(arm, &[], Owner::Other))
            }
            End::Branch(_) => Err("a condition is not a Bool".into()),
            End::Loop(repeated) => {
                self.check_phis(&repeated.params, &repeated.initial)?;
                self.region(&repeated.body, &repeated.params, Owner::Loop)
            }
            End::Repeat(next) if owner == Owner::Loop => self.check_phis(params, next),
            End::Return if owner == Owner::Function => Ok(()),
            End::Unreachable => Ok(()),
            End::Repeat(_) | End::Return => Err("a repeat or return ends a nested region".into()),
        }
    }

    fn set_scope(&mut self, values: &[Value], in_scope: bool) {
        values.iter().for_each(|value| self.in_scope[value.index()] = in_scope);
    }

    fn check_scope(&self, values: &[Value]) -> Result<(), String> {
        let stray = values.iter().find(|value| !self.in_scope[value.index()] && !self.function[**value].op.is_global());
        stray.map_or(Ok(()), |value| Err(format!("v{} is used out of scope", value.index())))
    }

    fn check_phis(&self, phis: &[Value], incoming: &[Value]) -> Result<(), String> {
        let types = |values: &[Value]| values.iter().map(|&value| self.function[value].ty).collect::<Vec<_>>();
        if types(phis) == types(incoming) { Ok(()) } else { Err(format!("{incoming:?} do not fit the phis {phis:?}")) }
    }

    fn is_well_typed(&self, inst: &Inst) -> bool {
        use Type::{Bool, I32, I64};
        let types: Vec<Type> = inst.args.iter().map(|&arg| self.function[arg].ty).collect();
        let ty = inst.ty;
        match inst.op {
            Op::Binary(Binary::Div | Binary::Min | Binary::Max) => types == [ty, ty] && ty.is_float(),
            Op::Binary(Binary::Add | Binary::Sub | Binary::Mul) => types == [ty, ty] && ty != Bool,
            Op::Binary(Binary::And | Binary::Or | Binary::Xor) => types == [ty, ty] && !ty.is_float(),
            Op::Binary(_) => types == [ty, ty] && ty.is_int(),
            Op::Compare(Compare::Eq | Compare::Ne) => types[0] == types[1],
            Op::Compare(op) => types[0] == types[1] && types[0].is_float() == matches!(op, Compare::Lt | Compare::Le),
            Op::Convert(op) => {
                let (from_float, to_float) = match op {
                    Convert::Bitcast => return types[0].bits() == ty.bits(),
                    Convert::Resize | Convert::SignExtend => (false, false),
                    Convert::FloatResize => (true, true),
                    Convert::SignedToFloat | Convert::UnsignedToFloat => (false, true),
                    Convert::FloatToSigned | Convert::FloatToUnsigned | Convert::RoundToSigned => (true, false),
                };
                types[0].is_float() == from_float && ty.is_float() == to_float
            }
            Op::Fma => types == [ty; 3] && ty.is_float(),
            Op::Select => types == [Bool, ty, ty],
            Op::Load(_) | Op::Store(_) | Op::Atomic(..) => types.starts_with(&[I64, I32, I32]),
            Op::Gather(_) => types == [I64, I32],
            Op::Scatter(_) => types.starts_with(&[I64, I32, Bool]),
            Op::Ballot | Op::MaskBits => types == [Bool],
            _ => true,
        }
    }
}
