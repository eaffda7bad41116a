//! The passes on scalar code, in their order.

mod flatten;
mod inline;
pub(crate) mod live;
pub(crate) mod rewrite;
mod unroll;

use crate::error::Result;
use crate::ir::{Function, Op, verify};
use crate::shader::{Modes, Shader, Stage};
use crate::storage::promote::promote;

/// The longest array whose dynamic indices become compares and selects.
const SELECT_LIMIT: u32 = 4;

impl Shader {
    /// Optimises what a front end has built.
    pub fn new(stage: Stage, function: Function, modes: Modes) -> Result<Self> {
        let mut function = to_ssa(&function)?;
        if function.has_loops() {
            function = verified("unroll", unroll::unroll(&function));
        }
        Ok(Self { stage, function: finish(function)?, modes })
    }
}

/// Gives SSA form with no dead code.
pub(crate) fn optimize(function: &Function) -> Result<Function> {
    finish(to_ssa(function)?)
}

/// Promotes the registers whose indices are constant.
pub(crate) fn to_ssa(function: &Function) -> Result<Function> {
    promote(function, 0).map(|function| verified("promote", function))
}

/// Promoting may make more indices constant, so selects come last.
fn finish(mut function: Function) -> Result<Function> {
    for select_limit in [0, SELECT_LIMIT] {
        let mut has_files = false;
        function.for_each_inst(|inst| has_files |= matches!(inst.op, Op::Declare(_)));
        if has_files {
            function = verified("promote", promote(&function, select_limit)?);
        }
    }
    Ok(verified("flatten", flatten::flatten(&function)))
}

/// A debug build verifies the result of each pass.
pub(crate) fn verified(pass: &str, result: Function) -> Function {
    if cfg!(debug_assertions)
        && let Err(fault) = verify(&result)
    {
        panic!("after {pass}, {fault}:\n{result}");
    }
    result
}
